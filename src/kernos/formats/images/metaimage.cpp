// MetaImage: lines of "Key = value", the last of which says where the data is. The format's library
// is part of ITK, which Debian has for x86 only.
#include <fmt/format.h>
#include <zlib.h>

#include <map>

#include "kernos/core/errors.hpp"
#include "kernos/formats/images/patches.hpp"
#include "kernos/formats/images/voxel_size.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

class MetaHeader {
 public:
  explicit MetaHeader(const Path& path) : path_(path) {
    std::ifstream file = open_input(path);
    for (std::string line; !values_.contains("ElementDataFile") && std::getline(file, line);) {
      length_ += std::ssize(line) + 1;
      line = as_text(std::move(line), path);
      const std::string_view text = line;
      if (const std::size_t sign = text.find('='); sign != std::string_view::npos)
        values_[std::string(trim(text.substr(0, sign)))] = trim(text.substr(sign + 1));
    }
    for (const char* key : {"DimSize", "ElementType", "ElementDataFile"}) {
      if (text(key).empty())
        throw InputError(fmt::format("{}: has no line {} = ...", path.string(), key));
    }
  }

  std::int64_t length() const { return length_; }

  std::string text(const std::string& key) const {
    return values_.contains(key) ? values_.at(key) : "";
  }

  bool holds(const std::string& key) const {
    return lower_case(text(key)).starts_with('t') || text(key) == "1";
  }

  std::vector<double> numbers(const std::string& key) const {
    const std::string value = text(key);
    std::vector<std::string_view> words;
    split_words(value, words);
    std::vector<double> found;
    for (const std::string_view word : words) {
      found.push_back(parse_number(word).value_or(HUGE_VAL));
      if (!(std::abs(found.back()) < 1e15)) refuse(key, "must be numbers");
    }
    return found;
  }

  [[noreturn]] void refuse(const std::string& key, std::string_view problem) const {
    throw InputError(fmt::format("{}: {} = {} {}", path_.string(), key, text(key), problem));
  }

 private:
  Path path_;
  std::map<std::string, std::string> values_;
  std::int64_t length_ = 0;
};

SampleType type_of(const MetaHeader& header) {
  static const std::map<std::string, SampleType> types{
      {"MET_CHAR", {'i', 1}},       {"MET_UCHAR", {'u', 1}}, {"MET_SHORT", {'i', 2}},
      {"MET_USHORT", {'u', 2}},     {"MET_INT", {'i', 4}},   {"MET_UINT", {'u', 4}},
      {"MET_LONG", {'i', 4}},       {"MET_ULONG", {'u', 4}}, {"MET_LONG_LONG", {'i', 8}},
      {"MET_ULONG_LONG", {'u', 8}}, {"MET_FLOAT", {'f', 4}}, {"MET_DOUBLE", {'f', 8}}};
  const auto found = types.find(header.text("ElementType"));
  if (found == types.end()) header.refuse("ElementType", "is no type of number, as MET_UCHAR is");
  if (std::ranges::any_of(header.numbers("ElementNumberOfChannels"),
                          [](double n) { return n != 1; }))
    header.refuse("ElementNumberOfChannels", "is more than a label; save one channel");
  if (!header.text("BinaryData").empty() && !header.holds("BinaryData"))
    header.refuse("BinaryData", "means text; save the image as binary");
  return {found->second.kind, found->second.bytes,
          header.holds("ElementByteOrderMSB") || header.holds("BinaryDataByteOrderMSB")};
}

Shape shape_of(const MetaHeader& header) {
  Shape shape;
  for (const double count : header.numbers("DimSize")) {
    if (count < 1 || count != std::round(count))
      header.refuse("DimSize", "must be counts of voxels");
    shape.insert(shape.begin(), std::llround(count));
  }
  if (!header.text("NDims").empty() && header.text("NDims") != std::to_string(shape.size()))
    header.refuse("NDims", "is not the number of entries in DimSize");
  return shape;
}

VoxelSize voxel_of(const MetaHeader& header) {
  std::vector<double> given = header.numbers("ElementSpacing");
  if (given.empty()) given = header.numbers("ElementSize");
  const std::string unit =
      metres_in(header.text("DistanceUnits")) ? header.text("DistanceUnits") : "";
  // ITK writes sizes of 1 where it knows none.
  if (unit.empty() && std::ranges::count(given, 1) == std::ssize(given)) return {};
  given.resize(3);
  return in_one_unit({given[0], given[1], given[2]}, {unit, unit, unit});
}

std::shared_ptr<const void> inflated(const Path& path, std::int64_t offset, const Index3& size,
                                     SampleType type) {
  require_room(bytes_of(size, type), size, path);
  std::ifstream file = open_input(path);
  file.seekg(offset);
  const std::vector<unsigned char> packed =
      read_bytes(file, static_cast<std::int64_t>(std::filesystem::file_size(path)) - offset);
  auto length = static_cast<uLongf>(bytes_of(size, type));
  const auto bytes = std::make_shared<std::vector<unsigned char>>(length);
  if (uncompress(bytes->data(), &length, packed.data(), packed.size()) != Z_OK) {
    throw InputError(path.string() +
                     ": cannot be unpacked; copy it again, and check DimSize and ElementType");
  }
  require_bytes(path, length, size, type);
  return {bytes, bytes->data()};
}

}  // namespace

ImageHeader read_metaimage_patches(const Path& path, const PatchVisitor& visit) {
  const MetaHeader header(path);
  const Shape shape = shape_of(header);
  const Index3 size = voxels_of(shape, path);
  const SampleType type = type_of(header);
  const std::string name = header.text("ElementDataFile");
  if (name.starts_with("LIST") || name.find('%') != std::string::npos)
    header.refuse("ElementDataFile", "names a file for each slice; save them as one");
  const bool is_local = lower_case(name) == "local";
  const Path data = is_local ? path : path.parent_path() / name;
  open_input(data);
  const auto whole = static_cast<double>(std::filesystem::file_size(data));
  auto start = static_cast<double>(is_local ? header.length() : 0);
  // A size of -1 puts the data at the file's end.
  for (const double skipped : header.numbers("HeaderSize")) {
    if (skipped != 0) start = skipped > 0 ? skipped : std::max(start, whole - bytes_of(size, type));
  }
  const auto offset = static_cast<std::int64_t>(std::min(start, whole));
  if (!header.holds("CompressedData")) {
    require_bytes(data, static_cast<std::int64_t>(whole) - offset, size, type);
    read_raw_patches(data, offset, size, type, visit);
  } else if (visit.wants) {
    read_array_patches(data, {inflated(data, offset, size, type), type, shape}, visit);
  }
  const VoxelSize voxel = voxel_of(header);
  return {size, voxel.sizes, voxel.unit};
}

}  // namespace kernos::io
