#include "kernos/formats/meshes/stl.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "kernos/core/errors.hpp"
#include "kernos/formats/meshes/part_list.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;

Facets parse_binary(std::string_view records, std::size_t count, const Path& path) {
  const std::size_t held = records.size() / triangle_bytes;
  // A program that writes to a pipe cannot go back to fill in the count.
  if (count == 0 && records.size() % triangle_bytes == 0) count = held;
  if (held < count) {
    throw InputError(
        fmt::format("{}: is truncated, with {} of the {} triangles that its header "
                    "announces; export it again",
                    path.string(), held, count));
  }
  std::vector<Triangle> triangles(count);
  for (std::size_t k = 0; k < count; ++k) {
    std::array<float, 12> numbers{};  // a normal, which is ignored, and three corners
    std::memcpy(numbers.data(), &records[k * triangle_bytes], sizeof(numbers));
    for (int part = 0; part < 9; ++part)
      triangles[k][part / 3][part % 3] = static_cast<double>(numbers[3 + part]);
  }
  return {std::move(triangles)};
}

Facets parse_ascii(std::string_view text, const Path& path) {
  PartList parts;
  std::vector<Vector3> corners;
  std::vector<std::string_view> words;
  std::int64_t line = 0;
  bool has_ended = false;
  const auto refuse = [&](std::string_view problem) {
    throw InputError(fmt::format("{}:{}: {}", path.string(), line, problem));
  };
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    ++line;
    const std::string_view row = trim(text.substr(start, end - start));
    split_words(row, words);
    if (words.empty()) continue;
    const std::string word = lower_case(words[0]);
    has_ended = word.starts_with("endsolid") || word == "end";
    if (word == "solid") {
      parts.begin(std::string(trim(row.substr(word.size()))));
    } else if (word == "vertex") {
      Vector3& corner = corners.emplace_back();
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string_view number = words.size() == 4 ? words[axis + 1] : "";
        const std::optional<double> value = parse_number(number);
        corner[axis] = value ? *value : parse_number(number, ',').value_or(std::nan(""));
        if (!std::isfinite(corner[axis])) refuse("a vertex needs three finite numbers");
      }
    } else if (word == "endfacet") {
      if (corners.size() != 3)
        refuse(fmt::format("a facet has {} vertices, not 3", corners.size()));
      parts.add({corners[0], corners[1], corners[2]});
      corners.clear();
    }
  }
  Facets facets = parts.take();
  if (!facets.triangles.empty() && !has_ended)
    refuse("is truncated before 'endsolid'; export it again");
  return facets;
}

}  // namespace

Facets parse_stl(std::string bytes, const Path& path) {
  std::uint32_t count = ~0U;
  if (bytes.size() >= header_bytes) std::memcpy(&count, &bytes[80], sizeof(count));
  // Binary files may begin with "solid" too. Their count gives them away: as text, its high byte
  // would announce over 150 million triangles.
  if (count < 0x09000000 && !bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff"))
    return parse_binary(std::string_view(bytes).substr(header_bytes), count, path);
  return parse_ascii(as_text(std::move(bytes), path), path);
}

}  // namespace kernos::io
