#include "kernos/cases/scene/domain.hpp"

#include <fmt/format.h>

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

}  // namespace

Grid read_grid(deck::Deck& deck, const DomainKeys& keys, const Key<std::string>& face_type,
               const DomainDefaults& defaults) {
  std::vector<std::int64_t> cells;
  if (!defaults.cells || deck.has(keys.cells.path)) {
    cells = deck.get(keys.cells);
  } else {
    const Index3 size = *defaults.cells;
    cells.assign(size.begin(), size.end() - (size[2] == 1 ? 1 : 0));
  }
  if (cells.size() > 3) deck.refuse(keys.cells.path, "has more than three entries");
  Grid grid;
  grid.dimensions = static_cast<int>(cells.size());
  grid.spacing = defaults.spacing.value_or(read_per_axis(deck, keys.spacing, grid.dimensions));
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

}  // namespace kernos::cases
