#include "kernos/lbm/solver.hpp"

#include "kernos/lbm/routes.hpp"
#include "kernos/lbm/solver_variants.hpp"
#include "kernos/lbm/storage.hpp"

namespace kernos::lbm {

std::unique_ptr<Solver> make_solver(const Settings& settings, const Obstacles& obstacles) {
  return with_lattice(settings.lattice, [&]<class Lattice>(Lattice /*kind*/) {
    return settings.precision == Precision::float32
               ? make_variant<Lattice, float>(settings, obstacles)
               : make_variant<Lattice, double>(settings, obstacles);
  });
}

double memory_needed(const Settings& settings, std::int64_t link_count) {
  const Grid& grid = settings.grid;
  const std::int64_t value_bytes = bytes_of(settings.precision);
  const std::span<const Direction> directions = directions_of(settings.lattice);
  std::int64_t values =
      std::ssize(directions) * array_stride(Layout(grid, value_bytes), value_bytes);
  for (int face = 0; face < face_count; ++face) {
    if (!settings.is_driven(face)) continue;
    values += 4 * overlap(settings.absorbing_layer(face), grid.owned).size();
    // The given values, and two sets of replies.
    values += 3 * face_layout(grid, axis_of(face)).size *
              std::ranges::count(directions, 1, [](const Direction& c) { return c[0]; });
  }
  const std::int64_t label_bytes = settings.bodies.empty() ? 0 : grid.with_ghosts().size();
  const std::int64_t link_bytes =
      sizeof(Link) + (std::ranges::any_of(settings.bodies, &Body::moves) ? 8 : 0);
  // A route keeps an index and a value for each entry, on the way out and on the way in.
  const std::int64_t route_bytes = 2 * (8 + value_bytes) * crossing_populations(settings);
  const std::int64_t average_bytes = settings.averages_fields ? 32 * grid.owned.size() : 0;
  return static_cast<double>(values) * static_cast<double>(value_bytes) +
         static_cast<double>(label_bytes + link_count * link_bytes + route_bytes + average_bytes);
}

}  // namespace kernos::lbm
