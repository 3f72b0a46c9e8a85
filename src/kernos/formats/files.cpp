#include "kernos/formats/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <memory>

#include "kernos/core/errors.hpp"

namespace kernos::io {
namespace {

[[noreturn]] void refuse_writing(const Path& path, int error) {
  throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), std::strerror(error)));
}

std::string from_utf16(std::string bytes, const Path& path) {
  std::string text(2 * bytes.size(), '\0');
  char* source = bytes.data();
  char* target = text.data();
  std::size_t source_left = bytes.size();
  std::size_t target_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &source, &source_left, &target, &target_left);
  iconv_close(converter);
  if (source_left > 0) throw InputError(path.string() + ": broken UTF-16; save it as UTF-8");
  text.resize(text.size() - target_left);
  return text;
}

}  // namespace

std::ifstream open_input(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw InputError(fmt::format("cannot open {}: {}", path.string(), std::strerror(errno)));
  if (std::filesystem::is_directory(path)) {
    throw InputError(fmt::format("{} is a folder; name a file", path.string()));
  }
  return file;
}

std::vector<unsigned char> read_bytes(std::ifstream& file, std::int64_t count) {
  std::vector<unsigned char> bytes(count);
  file.read(reinterpret_cast<char*>(bytes.data()), count);
  return bytes;
}

std::string read_text(const Path& path) {
  std::ifstream file = open_input(path);
  std::string text;
  // A pipe has no size to go by.
  if (std::filesystem::is_regular_file(path)) text.reserve(std::filesystem::file_size(path));
  for (std::array<char, 1 << 16> piece{}; file.read(piece.data(), piece.size()).gcount() > 0;)
    text.append(piece.data(), file.gcount());
  return as_text(std::move(text), path);
}

std::string read_unpacked(const Path& path) {
  open_input(path);
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  for (int count = 0; (count = gzread(file.get(), piece.data(), piece.size())) > 0;)
    bytes.append(piece.data(), count);
  int status = Z_ERRNO;
  const char* const problem = gzerror(file.get(), &status);
  if (status != Z_OK)
    throw InputError(fmt::format("cannot unpack {}; copy it again", problem ? problem : ""));
  return bytes;
}

std::string as_text(std::string bytes, const Path& path) {
  std::string text = std::move(bytes);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) text = from_utf16(text, path);

  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);

  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t k = kept; k < text.size(); ++k) {
    if (text[k] == '\r' && text[k + 1] == '\n') continue;
    text[kept++] = text[k] == '\r' ? '\n' : text[k];
  }
  text.resize(kept);
  return text;
}

Path partial_name(const Path& path) { return path.string() + ".partial"; }

void sync_file(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY);
  const int error = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  // EINVAL: the file system has no such notion.
  if (error != 0 && error != EINVAL) refuse_writing(path, error);
}

void reserve_space(const Path& path) {
  const auto size = static_cast<off_t>(std::filesystem::file_size(path));
  const int descriptor = open(path.c_str(), O_WRONLY);
  const int error = descriptor < 0 || fallocate(descriptor, 0, 0, size) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  if (error != 0 && error != EOPNOTSUPP && error != ENOSYS) refuse_writing(path, error);
}

void publish(const Path& path) {
  sync_file(partial_name(path));
  std::filesystem::rename(partial_name(path), path);
}

void replace_text(const Path& path, std::string_view text) {
  std::ofstream file(partial_name(path), std::ios::binary);
  file << text;
  file.close();
  check_written(file, path);
  publish(path);
}

void check_written(std::ostream& stream, const Path& path) {
  if (!stream) refuse_writing(path, errno);
}

std::uintmax_t number_of(const Path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

double disk_available(Path folder) {
  folder = std::filesystem::absolute(folder);
  while (!std::filesystem::exists(folder)) folder = folder.parent_path();
  return static_cast<double>(std::filesystem::space(folder).available);
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

}  // namespace kernos::io
