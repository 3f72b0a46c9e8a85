#include "kernos/formats/points/molecules/packed_text.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {

chem::Packing packing_of(const Path& path) {
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".gz") return chem::Packing::gzip;
  return ending == ".xz" ? chem::Packing::xz : chem::Packing::none;
}

TextStream open_text(const Path& path) {
  const auto plain = std::make_shared<std::ifstream>(open_input(path));
  if (!is_packed_text(path)) {
    return [plain](char* target, std::size_t most) {
      return plain->read(target, static_cast<std::streamsize>(most)).gcount();
    };
  }
  // A few lines at a time, so that a fault shows in the frame that has it.
  return [path, file = chem::PackedText(path.native(), packing_of(path)), lines = std::string()](
             char* target, std::size_t most) mutable {
    try {
      while (lines.size() < 4096 && !file.has_ended()) {
        lines += file.read_line();
        if (!file.has_ended()) lines += '\n';
      }
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("{}: is cut short or damaged, and cannot be unpacked: {}",
                                   path.string(), error.what()));
    }
    const std::size_t count = lines.copy(target, most);
    lines.erase(0, count);
    return count;
  };
}

std::string read_packed_text(const Path& path) {
  if (!is_packed_text(path)) return read_text(path);
  const TextStream stream = open_text(path);
  std::string text;
  std::array<char, 8192> piece{};
  while (const std::size_t count = stream(piece.data(), piece.size()))
    text.append(piece.data(), count);
  return as_text(std::move(text), path);
}

}  // namespace kernos::io
