#include "kernos/cases/scene/values.hpp"

#include <fmt/ranges.h>

#include <set>

#include "kernos/ranks/ranks.hpp"

namespace kernos::cases {
namespace {

template <class Value, class IsZero>
std::array<Value, 3> padded(const deck::Deck& deck, const std::string& path,
                            const std::vector<Value>& values, int dimensions, IsZero is_zero) {
  if (std::ssize(values) < dimensions || values.size() > 3 ||
      !std::all_of(values.begin() + dimensions, values.end(), is_zero)) {
    deck.refuse(path, fmt::format("needs one entry for each of the domain's {} dimension{}",
                                  dimensions, dimensions == 1 ? "" : "s"));
  }
  std::array<Value, 3> result{};
  std::ranges::copy(values, result.begin());
  return result;
}

}  // namespace

Vector3 read_vector(deck::Deck& deck, const Key<std::vector<double>>& key, int dimensions) {
  return padded(deck, key.path, deck.get(key), dimensions, [](double value) { return value == 0; });
}

VectorFormula read_vector(deck::Deck& deck, const Key<std::vector<Formula>>& key, int dimensions) {
  return padded(deck, key.path, deck.get(key), dimensions,
                [](const Formula& value) { return value.is_zero(); });
}

Vector3 read_per_axis(deck::Deck& deck, const Key<std::vector<double>>& key, int dimensions) {
  const std::vector<double> values = deck.get(key);
  if (values.size() == 1) return {values[0], values[0], values[0]};
  return read_vector(deck, key, dimensions);
}

Index3 read_counts(deck::Deck& deck, const Key<std::vector<std::int64_t>>& key, int dimensions) {
  Index3 counts = padded(deck, key.path, deck.get(key), dimensions, [](auto n) { return n == 1; });
  std::fill(counts.begin() + dimensions, counts.end(), 1);
  return counts;
}

std::vector<std::string> read_names(deck::Deck& deck, const Key<std::string>& name,
                                    std::string_view stem) {
  constexpr std::size_t most_entries = 10'000;
  const std::string list = deck::split_path(name.path)[0];
  if (deck.entry_count(list) > most_entries)
    deck.refuse(list, fmt::format("has more than {} entries", most_entries));
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (std::size_t k = 0; k < deck.entry_count(list); ++k) {
    names.push_back(deck.find(name[k]).value_or(fmt::format("{}{}", stem, k + 1)));
    if (!taken.insert(names.back()).second) {
      deck.refuse(name[k].path, "is taken by an earlier entry; give each its own name");
    }
  }
  return names;
}

Vector3 read_position(deck::Deck& deck, const Key<std::vector<double>>& key, const Grid& grid) {
  const Vector3 at = read_vector(deck, key, grid.dimensions);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (std::abs(grid.clamped(at)[axis] - at[axis]) <= 1e-6 * grid.spacing[axis]) continue;
    deck.refuse(
        key.path,
        fmt::format("lies outside the domain; move it to {} between {:g} and {:g}", "xyz"[axis],
                    grid.face_position(2 * axis), grid.face_position(2 * axis + 1)));
  }
  return grid.clamped(at);
}

ValueRange value_range(const deck::Deck& deck, const std::string& path, const Formula& formula,
                       const Grid& grid, std::optional<int> face, double end,
                       const std::function<bool(const Index3&)>& applies_in) {
  if (formula.is_constant()) return {formula({}, 0), formula({}, 0)};
  Box samples;
  std::uint64_t tried = 0;
  const int moments = formula.varies_in_time() && end > 0 ? 67 : 1;

  constexpr double unlimited = std::numeric_limits<double>::infinity();
  ValueRange range{unlimited, -unlimited};
  const auto try_at = [&](Index3 cell) {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = (2 * cell[axis] + 1) * grid.cells[axis] / (2 * samples.high[axis]);
    }
    if (face) cell[axis_of(*face)] = is_high(*face) ? grid.cells[axis_of(*face)] - 1 : 0;
    if (!grid.owned.contains(cell) || (applies_in && !applies_in(cell))) return;
    ++tried;
    Vector3 at = grid.centre(cell);
    if (face) at[axis_of(*face)] = grid.face_position(*face);
    for (int moment = 0; moment < moments; ++moment) {
      const double time = end * moment / std::max(moments - 1, 1);
      const double value = formula(at, time);
      if (!std::isfinite(value)) {
        deck.refuse(path,
                    fmt::format("is not finite at ({:g}), t = {:g}; mend the expression",
                                fmt::join(at.begin(), at.begin() + grid.dimensions, ", "), time));
      }
      range = {std::min(range.least, value), std::max(range.greatest, value)};
    }
  };
  // Few samples meet a thin pipe or a small body, so for those there is a second, finer round.
  for (const std::int64_t most : {33, face ? 1025 : 129}) {
    for (int axis = 0; axis < 3; ++axis) samples.high[axis] = std::min(grid.cells[axis], most);
    if (face) samples.high[axis_of(*face)] = 1;
    ranks::together([&] { visit_cells(samples, try_at); });
    if (!applies_in || ranks::sum_of(tried) >= 100) break;
  }
  return {ranks::minimum_of(range.least), ranks::maximum_of(range.greatest)};
}

double peak_value(const deck::Deck& deck, const std::string& path, const Formula& formula,
                  const Grid& grid, std::optional<int> face, double end,
                  const std::function<bool(const Index3&)>& applies_in) {
  const ValueRange range = value_range(deck, path, formula, grid, face, end, applies_in);
  if (range.least > range.greatest) return 0;
  return -range.least > range.greatest ? range.least : range.greatest;
}

Region region_of(const Grid& grid, std::optional<int> face) {
  Region region;
  for (int axis = 0; axis < grid.dimensions; ++axis)
    region[axis] = {grid.face_position(2 * axis), grid.face_position(2 * axis + 1)};
  if (face) region[axis_of(*face)] = {grid.face_position(*face), grid.face_position(*face)};
  return region;
}

std::int64_t settling_step(const Formula& formula, const Region& region, double share, double dt,
                           std::int64_t steps) {
  double time = 0;
  for (const TimeCourse& course :
       time_courses(formula, region, 0, 1.01 * static_cast<double>(steps) * dt))
    time = std::max(time, course.settles_at(share));
  return static_cast<std::int64_t>(std::ceil(time / dt));
}

}  // namespace kernos::cases
