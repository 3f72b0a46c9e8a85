#include "kernos/cases/lbm/obstacle_checks.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/core/hash.hpp"
#include "kernos/lbm/moving/parts.hpp"
#include "kernos/lbm/storage/strides.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {

void require_cubic_cells(const deck::Deck& deck, const cases::Scene& scene) {
  const Grid& grid = scene.grid;
  if (grid.dimensions < 2) deck.refuse("domain.cells", "needs two or three entries");
  if (std::ranges::max(grid.spacing) <= (1 + 1e-6) * std::ranges::min(grid.spacing)) return;
  deck.refuse(
      scene.header_unit ? "geometry" : "domain.spacing",
      fmt::format("{}: a lattice has cubic cells, and these are {:g}; domain.subdivide can cut "
                  "long voxels into cubes",
                  scene.header_unit ? "has long voxels by its header" : "must be one number",
                  fmt::join(cases::leading(grid.spacing, grid), " x ")));
}

void require_few_enough_cells(const deck::Deck& deck, const Grid& grid) {
  if (ranks::any(grid.with_ghosts().size() > most_cells_per_rank)) {
    deck.refuse("domain.cells",
                fmt::format("is above the limit of {} cells on one rank", most_cells_per_rank));
  }
}

void check_obstacles(const deck::Deck& deck, const Problem& problem, const Obstacles& obstacles) {
  const std::vector<std::int64_t>& thin = obstacles.links.thin_start;
  std::vector<bool> has_thin_walls;
  for (std::size_t k = 0; k < problem.bodies.names.size(); ++k)
    has_thin_walls.push_back(ranks::any(thin[k + 1] > thin[k]));
  cases::refuse_invisible_bodies(deck, problem.bodies, problem.grid, obstacles.labels,
                                 has_thin_walls);
  // In a deck this is a slip. A program that cuts up a scan does meet blocks of solid rock.
  if (obstacles.labels.cells_with(0) == 0 && !deck.is_implied())
    deck.refuse("geometry", "leaves no fluid; check the units and any scale");
}

std::uint64_t checked_fingerprint(const deck::Deck& deck, const Settings& settings,
                                  const Obstacles& obstacles, const cases::Json* saved) {
  const Grid& grid = settings.grid;
  const Layout layout(grid, bytes_of(settings.precision));
  std::uint64_t sum = 0;
  for (const Link& link : obstacles.links.list) {
    if (link.fraction == 0.5F && link.end == Link::End::solid) continue;
    sum += random_bits(32 * std::lround(link.fraction * 1024) + link.direction,
                       grid.domain().offset_of(layout.cell_at(link.fluid)));
  }
  sum = ranks::sum_of(sum) + obstacles.labels.fingerprint(grid);
  if (obstacles.moving) sum += obstacles.moving->fingerprint();
  if (saved != nullptr && saved->at("geometry") != sum)
    deck.refuse("geometry",
                "differs from that of the checkpoint's run; restore its files or start afresh");
  return sum;
}

}  // namespace kernos::lbm
