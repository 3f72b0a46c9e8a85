#include "kernos/cases/scene/geometry_files.hpp"

#include <fmt/ranges.h>

#include <numeric>
#include <regex>

#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/reader.hpp"
#include "kernos/formats/tables/table.hpp"

namespace kernos::cases {
namespace {

enum class Size { unknown, radius, diameter };

// The words and numbers of a column's name, in lower case: "Position.X" has two.
std::vector<std::string> words_of(const std::string& name) {
  const std::regex word("[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+");
  const std::string bare = name.substr(0, name.find_first_of("(["));
  std::vector<std::string> words;
  for (std::sregex_iterator found(bare.begin(), bare.end(), word), end; found != end; ++found)
    words.push_back(io::lower_case(found->str()));
  return words;
}

Size size_named(const std::string& name) {
  for (const std::string& word : words_of(name)) {
    if (word == "r" || word == "rad" || word.starts_with("radi")) return Size::radius;
    if (word == "d" || word == "dp" || word == "dia" || word.starts_with("diam"))
      return Size::diameter;
  }
  return Size::unknown;
}

// A table's columns: the centre's, and then perhaps the size's.
std::vector<int> sphere_columns(const std::vector<std::string>& names, int dimensions) {
  std::vector<int> sizes;
  std::vector<int> others;
  std::array<std::vector<int>, 3> by_axis;
  for (int column = 0; column < std::ssize(names); ++column) {
    (size_named(names[column]) != Size::unknown ? sizes : others).push_back(column);
    for (const std::string& word : words_of(names[column])) {
      if (word.size() == 1 && word[0] >= 'x') by_axis[word[0] - 'x'].push_back(column);
    }
  }
  if (sizes.size() > 1)
    std::erase_if(sizes, [&](int column) { return words_of(names[column]).size() > 1; });
  const auto is_named = [](const std::vector<int>& columns) { return columns.size() == 1; };
  if (std::ranges::count_if(by_axis, is_named) >= 2) {
    std::vector<int> named;
    for (const std::vector<int>& columns : by_axis)
      named.insert(named.end(), columns.begin(), columns.end());
    // One more column behind them may be a size with a name of its own.
    const bool has_one_more = names.size() == named.size() + 1 && sizes.empty() &&
                              std::ranges::max(named) < others.back();
    if (has_one_more) named.push_back(others.back());
    others = named;
  }
  if (sizes.empty()) return others;
  others.push_back(sizes[0]);
  return sizes.size() == 1 && std::ssize(others) == dimensions + 1 ? others : std::vector<int>{};
}

// An array's rows hold a centre, and perhaps a radius.
io::Table read_centres(const io::Input& input, int dimensions, const io::TableOptions& options) {
  const io::Path& path = input.path;
  if (input.array) {
    const Shape& shape = input.array->shape();
    const bool fits = shape.size() == 2 && (shape[1] == dimensions || shape[1] == dimensions + 1);
    std::vector<double> values = io::finite_values(
        input, fits, fmt::format("(spheres, {}), or one more column for the radii", dimensions));
    std::vector<std::string> names{"x", "y", "z"};
    names.resize(dimensions);
    names.resize(shape[1], "radius");
    return {{static_cast<int>(shape[1]), std::move(values)}, names};
  }
  if (io::lower_case(path.extension().string()) != ".xyz") return io::read_table(path, options);
  const auto reader = io::open_frames(path);
  const Points points = reader->next().value_or(Frame{}).points;
  return {.points = points, .columns = {"x", "y", "z"}, .doubts = reader->doubts()};
}

}  // namespace

geometry::Packing read_packing(deck::Deck& deck, const GeometryKeys& keys, std::size_t k,
                               const Grid& grid) {
  const int dimensions = grid.dimensions;
  io::TableOptions options{
      .columns = deck.find(keys.columns[k]).value_or(std::vector<std::string>{}),
      .also = [](const std::string& name) { return size_named(name) != Size::unknown; }};
  const io::Table table = read_file(deck, keys.file[k], [&](const io::Input& input) {
    return read_centres(input, dimensions, options);
  });
  for (const std::string& doubt : table.doubts) deck.warn(doubt);
  std::vector<int> columns(table.columns.size());
  std::iota(columns.begin(), columns.end(), 0);
  if (options.columns.empty()) columns = sphere_columns(table.columns, dimensions);
  const std::string last = columns.empty() ? "" : table.columns[columns.back()];
  const bool has_sizes =
      std::ssize(columns) == dimensions + 1 && std::ranges::count(words_of(last), "z") == 0;
  const std::string advice =
      fmt::format("name the centre's and then the radius's in {}", keys.columns[k].path);
  if (table.points.size() == 0 || (std::ssize(columns) != dimensions && !has_sizes)) {
    deck.refuse(
        keys.file[k].path,
        fmt::format("has {} rows with the columns {}; it needs a sphere in each row: {} "
                    "coordinates, and perhaps a radius; {}",
                    table.points.size(), fmt::join(table.columns, ", "), dimensions, advice));
  }
  const std::optional<double> radius = deck.find(keys.radius[k]);
  if (!radius && !has_sizes) {
    deck.refuse(
        keys.radius[k].path,
        fmt::format("is missing, and the file has no column of radii among {}; add it, or {}",
                    fmt::join(table.columns, ", "), advice));
  }
  if (has_sizes && options.columns.empty() && size_named(last) == Size::unknown &&
      !io::parse_number(last)) {
    deck.warn(fmt::format("{} has the columns {}, and '{}' is {}; {}",
                          deck.quote(keys.file[k].path), fmt::join(table.columns, ", "), last,
                          radius ? "left out" : "taken for the radius", advice));
  }

  const double share = size_named(last) == Size::diameter ? 0.5 : 1;
  std::vector<geometry::Sphere> spheres(table.points.size());
  for (std::int64_t n = 0; n < table.points.size(); ++n) {
    for (int axis = 0; axis < dimensions; ++axis)
      spheres[n].centre[axis] = table.points.at(n, columns[axis]);
    spheres[n].radius = radius ? *radius : share * table.points.at(n, columns.back());
    if (spheres[n].radius <= 0) {
      deck.refuse(keys.file[k].path,
                  fmt::format("gives sphere {} the radius {:g}; it must be above 0", n + 1,
                              spheres[n].radius));
    }
  }
  return {spheres, grid};
}

}  // namespace kernos::cases
