#include "kernos/cases/scene/domain.hpp"

#include <fmt/ranges.h>

#include "kernos/ranks/decomposition.hpp"

namespace kernos::cases {
namespace {

bool read_periodic(deck::Deck& deck, const Key<std::string>& face_type, int axis) {
  const std::array faces{face_type[face_names[2 * axis]], face_type[face_names[2 * axis + 1]]};
  const bool low = deck.get(faces[0]) == "periodic";
  const bool high = deck.get(faces[1]) == "periodic";
  if (low != high) {
    deck.refuse(faces[low ? 0 : 1].path, fmt::format("needs its partner; set {} = \"periodic\" too",
                                                     faces[low ? 1 : 0].path));
  }
  return low;
}

Index3 read_arrangement(deck::Deck& deck, const Key<std::vector<std::int64_t>>& key,
                        const Grid& grid) {
  if (!deck.has(key.path)) return arrange_ranks(grid.cells, ranks::count());
  const Index3 arrangement = read_counts(deck, key, grid.dimensions);
  for (int axis = 0; axis < 3; ++axis) {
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

// By face.
std::vector<double> read_margins(deck::Deck& deck, const Key<std::vector<double>>& key) {
  std::vector<double> given = deck.get(key);
  if (given.size() == 5 || given.size() > 6)
    deck.refuse(key.path, "needs one number, one for each axis, or one for each face");
  if (given.size() > 3) return given;
  std::vector<double> margins;
  for (const double margin : given)
    margins.insert(margins.end(), given.size() == 1 ? 6 : 2, margin);
  return margins;
}

// Over the bodies that end along that axis.
Interval extent_along(const std::vector<geometry::Block>& bounds, int axis) {
  Interval extent{HUGE_VAL, -HUGE_VAL};
  for (const auto& [low, high] : bounds) {
    if (std::isfinite(high[axis] - low[axis]))
      extent = {std::min(extent.low, low[axis]), std::max(extent.high, high[axis])};
  }
  return extent;
}

}  // namespace

DomainDefaults fit_domain(
    deck::Deck& deck, const DomainKeys& keys,
    const std::function<std::vector<geometry::Block>(const Grid&)>& bounds_on) {
  for (const std::string& path : {keys.cells.path, keys.origin.path}) {
    if (deck.has(path)) deck.refuse(path, "follows from domain.margin; remove one of the two");
  }
  if (!deck.has(keys.spacing.path)) deck.refuse_missing(keys.spacing.path);
  const std::vector<double> margins = read_margins(deck, keys.margin);
  Grid grid{.dimensions = static_cast<int>(margins.size() / 2)};
  grid.spacing = read_per_axis(deck, keys.spacing, grid.dimensions);
  const std::vector<geometry::Block> bounds = bounds_on(grid);
  Vector3 sizes{};
  Vector3 cells{1, 1, 1};
  double most_across = 0;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto [low, high] = extent_along(bounds, axis);
    if (low > high)
      deck.refuse(keys.margin.path, fmt::format("needs a body that ends along {}", "xyz"[axis]));
    sizes[axis] = high - low;
    most_across = std::max(most_across, sizes[axis] / grid.spacing[axis]);
    const double room = margins[2 * axis] + margins[2 * axis + 1];
    cells[axis] = std::max(std::ceil((sizes[axis] + room) / grid.spacing[axis] - 1e-3), 1.0);
    // Whole cells leave a little over. A side without a margin gets none, so a body stands on it.
    grid.origin[axis] = low - (cells[axis] * grid.spacing[axis] - sizes[axis]) *
                                  (room > 0 ? margins[2 * axis] / room : 0.5);
  }
  if (most_across < 2 || cells[0] * cells[1] * cells[2] > 2e9 * ranks::count()) {
    deck.refuse(keys.spacing.path,
                fmt::format("makes {:.3g} cells in all, and {:.3g} across bodies that measure "
                            "{:.4g}; check the units, and scale a mesh (millimetres to metres is "
                            "0.001)",
                            cells[0] * cells[1] * cells[2], most_across,
                            fmt::join(sizes.begin(), sizes.begin() + grid.dimensions, " x ")));
  }
  std::ranges::transform(cells, grid.cells.begin(), [](double n) { return std::llround(n); });
  return {grid.cells, {}, grid.origin, grid.dimensions};
}

Index3 read_subdivision(deck::Deck& deck, const DomainKeys& keys, int dimensions) {
  const std::vector<double> given = deck.find(keys.subdivide).value_or(std::vector{1.0});
  if (given.size() != 1 && std::ssize(given) != dimensions)
    deck.refuse(keys.subdivide.path, "needs one number, or one for each axis");
  Index3 parts{1, 1, 1};
  for (int axis = 0; axis < dimensions; ++axis) {
    const double count = given[axis % given.size()];
    if (count != std::round(count) || count > 1000)
      deck.refuse(keys.subdivide.path, "must be a whole number from 1 to 1000");
    parts[axis] = std::llround(count);
  }
  return parts;
}

Grid read_grid(deck::Deck& deck, const DomainKeys& keys, const Key<std::string>& face_type,
               const DomainDefaults& defaults) {
  std::vector<std::int64_t> cells;
  if (!defaults.cells || deck.has(keys.cells.path)) {
    cells = deck.get(keys.cells);
  } else {
    const Index3 size = *defaults.cells;
    cells.assign(size.begin(), size.end() - (size[2] == 1 && defaults.dimensions < 3 ? 1 : 0));
  }
  if (cells.size() > 3) deck.refuse(keys.cells.path, "has more than three entries");
  Grid grid;
  grid.dimensions = static_cast<int>(cells.size());
  grid.spacing = defaults.spacing.value_or(read_per_axis(deck, keys.spacing, grid.dimensions));
  grid.origin =
      defaults.origin ? *defaults.origin : read_per_axis(deck, keys.origin, grid.dimensions);
  const Index3 parts = read_subdivision(deck, keys, grid.dimensions);
  double count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (axis < grid.dimensions) {
      grid.cells[axis] = std::min(cells[axis], most_cells_per_axis + 1) * parts[axis];
      grid.spacing[axis] /= static_cast<double>(parts[axis]);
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

}  // namespace kernos::cases
