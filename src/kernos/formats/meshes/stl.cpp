#include "kernos/formats/meshes/stl.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::io {
namespace {

constexpr std::size_t header_bytes = 84;
constexpr std::size_t triangle_bytes = 50;

std::vector<Triangle> read_binary(const Path& path, std::ifstream& file, std::size_t count) {
  const std::size_t held = (std::filesystem::file_size(path) - header_bytes) / triangle_bytes;
  if (held < count) {
    throw InputError(
        fmt::format("{}: is truncated, with {} of the {} triangles that its header "
                    "announces; export it again",
                    path.string(), held, count));
  }
  std::vector<Triangle> triangles(count);
  for (std::size_t k = 0; k < count; ++k) {
    std::array<char, triangle_bytes> bytes{};
    std::array<float, 12> numbers{};  // a normal, which is ignored, and three corners
    file.read(bytes.data(), bytes.size());
    std::memcpy(numbers.data(), bytes.data(), sizeof(numbers));
    for (int part = 0; part < 9; ++part) {
      if (!std::isfinite(numbers[3 + part])) {
        throw InputError(
            fmt::format("{}: triangle {} has a corner that is not finite", path.string(), k + 1));
      }
      triangles[k][part / 3][part % 3] = static_cast<double>(numbers[3 + part]);
    }
  }
  return triangles;
}

std::vector<Triangle> read_ascii(const Path& path) {
  const std::string text = lower_case(read_text(path));
  std::vector<Triangle> triangles;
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
    split_words(std::string_view(text).substr(start, end - start), words);
    if (words.empty()) continue;
    has_ended = words[0].starts_with("endsolid") || words[0] == "end";
    if (words[0] == "vertex") {
      Vector3& corner = corners.emplace_back();
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string_view word = words.size() == 4 ? words[axis + 1] : "";
        corner[axis] = parse_number(word).value_or(parse_number(word, ',').value_or(std::nan("")));
        if (!std::isfinite(corner[axis])) refuse("a vertex needs three finite numbers");
      }
    } else if (words[0] == "endfacet") {
      if (corners.size() != 3)
        refuse(fmt::format("a facet has {} vertices, not 3", corners.size()));
      triangles.push_back({corners[0], corners[1], corners[2]});
      corners.clear();
    }
  }
  if (!triangles.empty() && !has_ended) refuse("is truncated before 'endsolid'; export it again");
  return triangles;
}

std::vector<Triangle> triangles_in(const Input& input, const Shape& shape) {
  const bool fits = shape.size() == 3 && shape[0] > 0 && shape[1] == 3 && shape[2] == 3;
  const std::vector<double> values = finite_values(input, fits, "(triangles, 3, 3)");
  std::vector<Triangle> triangles(shape[0]);
  for (std::size_t k = 0; k < values.size(); ++k) triangles[k / 9][k / 3 % 3][k % 3] = values[k];
  return triangles;
}

}  // namespace

std::vector<Triangle> read_stl(const Input& input) {
  if (input.array) return triangles_in(input, input.array->shape());
  const Path& path = input.path;
  std::ifstream file = open_input(path);
  std::array<char, header_bytes> header{};
  file.read(header.data(), header.size());
  std::uint32_t count = 0;
  std::memcpy(&count, &header[80], sizeof(count));
  // Binary files may begin with "solid" too. Their count gives them away: as text, its high byte
  // would announce over 150 million triangles.
  const std::string_view start(header.data(), 2);
  const bool is_binary = file && count < 0x09000000 && start != "\xff\xfe" && start != "\xfe\xff";
  std::vector<Triangle> triangles = is_binary ? read_binary(path, file, count) : read_ascii(path);
  if (triangles.empty())
    throw InputError(path.string() + ": holds no triangles; it should be an STL file");
  return triangles;
}

}  // namespace kernos::io
