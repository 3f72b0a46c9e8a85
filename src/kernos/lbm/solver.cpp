#include "kernos/lbm/solver.hpp"

#include "kernos/device/runtime.hpp"
#include "kernos/lbm/moments/border_tables.hpp"
#include "kernos/lbm/moments/solver.hpp"
#include "kernos/lbm/moving/parts.hpp"
#include "kernos/lbm/solver_variants.hpp"
#include "kernos/lbm/storage/routes.hpp"
#include "kernos/lbm/storage/strides.hpp"

namespace kernos::lbm {

std::unique_ptr<Solver> make_solver(const Settings& settings, const Obstacles& obstacles) {
  if (settings.stores_moments()) return make_moment_solver(settings, obstacles);
  return with_lattice(settings.lattice, [&]<class Lattice>(Lattice /*kind*/) {
    return settings.precision != Precision::float64
               ? make_variant<Lattice, float>(settings, obstacles)
               : make_variant<Lattice, double>(settings, obstacles);
  });
}

bool prefers_sparse(const Settings& settings, const geometry::Labels& labels) {
  // Below this it takes less memory and less time. Gathering neighbours costs a CPU more.
  const double porosity = backend_is_gpu() ? 0.4 : 0.25;
  return settings.allows_sparse() &&
         static_cast<double>(labels.cells_with(0)) <
             porosity * static_cast<double>(settings.grid.domain().size());
}

double memory_needed(const Settings& settings, const Obstacles* obstacles) {
  const Grid& grid = settings.grid;
  const std::int64_t stored_bytes = bytes_of(settings.precision);
  const std::int64_t real_bytes = std::max<std::int64_t>(stored_bytes, 4);
  const std::span<const Direction> directions = directions_of(settings.lattice);
  const std::int64_t size = std::ssize(directions);
  std::int64_t cells = Layout(grid, stored_bytes).size;
  std::int64_t cell_bytes = size * stored_bytes;
  const bool any_moves = std::ranges::any_of(settings.bodies, &Body::moves);
  std::int64_t link_bytes = sizeof(Link) + (any_moves ? 8 : 0);
  std::int64_t bytes = settings.bodies.empty() ? 0 : grid.with_ghosts().size();
  if (settings.is_sparse) {
    bytes += cells / 4;
    if (obstacles != nullptr && bytes > cells / 4)
      cells = std::ranges::count(obstacles->labels.values(), 0);
    cell_bytes += 4 * (size - 1) + 8;
    link_bytes += 4 + real_bytes + (any_moves ? 8 : 0);
  } else if (!backend_is_gpu() && !settings.stores_moments()) {
    link_bytes += 3 * real_bytes;  // for RowLinks
  }
  if (settings.has_fluid_fields()) cell_bytes += 4 * real_bytes;
  for (int face = 0; face < face_count; ++face) {
    if (!settings.is_driven(face)) continue;
    bytes += 4 * real_bytes * overlap(settings.absorbing_layer(face), grid.owned).size();
    // The given values, and two sets of incoming populations.
    bytes += 3 * real_bytes * face_layout(grid, axis_of(face)).size *
             std::ranges::count(directions, 1, [](const Direction& c) { return c[0]; });
  }
  if (obstacles != nullptr) {
    const Links& links = obstacles->links;
    bytes += std::ssize(links.list) * link_bytes + std::ssize(links.at_openings) * 128 +
             std::ssize(links.through_thin_walls()) * 2 * real_bytes;
    if (obstacles->moving) bytes += obstacles->moving->device_bytes(grid);
  }
  if (settings.averages_fields) {
    bytes +=
        (settings.averages_stresses ? 80 : 32) * (settings.is_sparse ? cells : grid.owned.size());
  }
  if (settings.stores_moments())
    return static_cast<double>(bytes) + memory_for_moments(settings, obstacles);
  // A route keeps an index and a value for each entry, on the way out and on the way in.
  bytes += 2 * (8 + stored_bytes) * crossing_populations(settings);
  return static_cast<double>(array_stride(cells, stored_bytes)) * static_cast<double>(cell_bytes) +
         static_cast<double>(bytes);
}

}  // namespace kernos::lbm
