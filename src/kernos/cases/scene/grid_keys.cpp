#include "kernos/cases/scene/grid_keys.hpp"

#include <fmt/format.h>

#include "kernos/ranks/decomposition.hpp"

namespace kernos::deck {
namespace {

template <class Value, class IsZero>
std::array<Value, 3> padded(const Deck& deck, const std::string& path,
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

bool read_periodic(Deck& deck, const Key<std::string>& face_type, int axis) {
  const std::array faces{face_type[face_names[2 * axis]], face_type[face_names[2 * axis + 1]]};
  const bool low = deck.get(faces[0]) == "periodic";
  const bool high = deck.get(faces[1]) == "periodic";
  if (low != high) {
    deck.refuse(faces[low ? 0 : 1].path, fmt::format("needs its partner; set {} = \"periodic\" too",
                                                     faces[low ? 1 : 0].path));
  }
  return low;
}

Index3 read_arrangement(Deck& deck, const Key<std::vector<std::int64_t>>& key, const Grid& grid) {
  const auto given = deck.find(key);
  if (!given) return arrange_ranks(grid.cells, ranks::count());
  Index3 arrangement =
      padded(deck, key.path, *given, grid.dimensions, [](auto n) { return n == 1; });
  for (int axis = 0; axis < 3; ++axis) {
    arrangement[axis] = std::max<std::int64_t>(arrangement[axis], 1);
    if (arrangement[axis] > grid.cells[axis])
      deck.refuse(key.path, fmt::format("has more ranks than cells along {}", "xyz"[axis]));
  }
  if (const std::int64_t count = Box{{}, arrangement}.size(); count != ranks::count()) {
    deck.refuse(key.path, fmt::format("makes {} ranks, but the run has {}; remove it to have them "
                                      "arranged",
                                      count, ranks::count()));
  }
  return arrangement;
}

}  // namespace

Vector3 read_vector(Deck& deck, const Key<std::vector<double>>& key, int dimensions) {
  return padded(deck, key.path, deck.get(key), dimensions, [](double value) { return value == 0; });
}

VectorFormula read_vector(Deck& deck, const Key<std::vector<Formula>>& key, int dimensions) {
  return padded(deck, key.path, deck.get(key), dimensions,
                [](const Formula& value) { return value.is_zero(); });
}

Vector3 read_per_axis(Deck& deck, const Key<std::vector<double>>& key, int dimensions) {
  const std::vector<double> values = deck.get(key);
  if (values.size() == 1) return {values[0], values[0], values[0]};
  return read_vector(deck, key, dimensions);
}

Grid read_grid(Deck& deck, const DomainKeys& keys, const Key<std::string>& face_type,
               const std::vector<std::int64_t>& image_cells) {
  const std::vector<std::int64_t> cells =
      image_cells.empty() ? deck.get(keys.cells) : deck.find(keys.cells).value_or(image_cells);
  if (cells.size() > 3) deck.refuse(keys.cells.path, "has more than three entries");
  Grid grid;
  grid.dimensions = static_cast<int>(cells.size());
  grid.spacing = read_per_axis(deck, keys.spacing, grid.dimensions);
  grid.origin = read_per_axis(deck, keys.origin, grid.dimensions);
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < grid.dimensions) {
      grid.cells[axis] = cells[axis];
      grid.periodic[axis] = read_periodic(deck, face_type, axis);
    } else {
      // The one layer of a missing axis is centred on 0.
      grid.spacing[axis] = grid.spacing[0];
      grid.origin[axis] = -grid.spacing[0] / 2;
    }
    count *= static_cast<double>(grid.cells[axis]);
  }
  if (count > 1e17 || std::ranges::max(grid.cells) > most_cells_per_axis) {
    deck.refuse(keys.cells.path,
                fmt::format("cannot fit; the limits are {} cells along an axis and 1e17 in all",
                            most_cells_per_axis));
  }
  const Index3 arrangement = read_arrangement(deck, keys.ranks, grid);
  ranks::keep_first(static_cast<int>(Box{{}, arrangement}.size()));
  return share_of(grid, arrangement, ranks::index());
}

std::int64_t read_step_count(Deck& deck, const TimeKeys& keys, double dt) {
  const auto steps = deck.find(keys.steps);
  const auto end = deck.find(keys.end);
  if (!steps && !end) deck.refuse(keys.steps.path, "is missing; give it or time.end");
  if (!end) return steps.value_or(0);
  // The allowance keeps 0.3 / 0.1 from becoming four steps.
  const double to_end = std::ceil(*end / dt * (1 - 1e-12));
  if (steps && static_cast<double>(*steps) <= to_end) return *steps;
  if (!(to_end < 1e15)) {
    deck.refuse(keys.end.path,
                fmt::format("takes {:.3g} steps of {:.3g}; check the units", to_end, dt));
  }
  return static_cast<std::int64_t>(to_end);
}

std::vector<std::string> read_names(Deck& deck, const Key<std::string>& name,
                                    std::string_view stem) {
  constexpr std::size_t most_entries = 10'000;
  const std::string list = split_path(name.path)[0];
  if (deck.entry_count(list) > most_entries)
    deck.refuse(list, fmt::format("has more than {} entries", most_entries));
  std::vector<std::string> names;
  for (std::size_t k = 0; k < deck.entry_count(list); ++k) {
    names.push_back(deck.find(name[k]).value_or(fmt::format("{}{}", stem, k + 1)));
    if (std::ranges::count(names, names.back()) > 1) {
      deck.refuse(name[k].path, "is taken by an earlier entry; give each its own name");
    }
  }
  return names;
}

Vector3 read_position(Deck& deck, const Key<std::vector<double>>& key, const Grid& grid) {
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

ProbeList read_probes(Deck& deck, const ProbeKeys& keys, const Grid& grid) {
  ProbeList probes{read_names(deck, keys.name, "probe"), {}};
  for (std::size_t k = 0; k < probes.names.size(); ++k)
    probes.points.push_back(read_position(deck, keys.at[k], grid));
  return probes;
}

ValueRange value_range(const Deck& deck, const std::string& path, const Formula& formula,
                       const Grid& grid, std::optional<int> face, double end,
                       const std::function<bool(const Index3&)>& applies_in) {
  if (formula.is_constant()) return {formula({}, 0), formula({}, 0)};
  Box samples;
  for (int axis = 0; axis < 3; ++axis)
    samples.high[axis] = std::min<std::int64_t>(grid.cells[axis], 33);
  if (face) samples.high[axis_of(*face)] = 1;
  const int moments = formula.varies_in_time() && end > 0 ? 67 : 1;

  constexpr double unlimited = std::numeric_limits<double>::infinity();
  ValueRange range{unlimited, -unlimited};
  const auto try_at = [&](Index3 cell) {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = (2 * cell[axis] + 1) * grid.cells[axis] / (2 * samples.high[axis]);
    }
    if (!grid.owned.contains(cell) || (applies_in && !applies_in(cell))) return;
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
  ranks::together([&] { visit_cells(samples, try_at); });
  return {ranks::minimum_of(range.least), ranks::maximum_of(range.greatest)};
}

double peak_value(const Deck& deck, const std::string& path, const Formula& formula,
                  const Grid& grid, std::optional<int> face, double end) {
  const ValueRange range = value_range(deck, path, formula, grid, face, end);
  return -range.least > range.greatest ? range.least : range.greatest;
}

}  // namespace kernos::deck
