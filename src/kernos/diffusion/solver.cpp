#include "kernos/core/errors.hpp"
#include "kernos/core/layout.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/steps/step_choice.hpp"

namespace kernos::diffusion {

std::unique_ptr<Solver> make_solver(const Settings& settings) {
  if (settings.advection && settings.method != Method::explicit_steps)
    throw InputError("advection needs explicit steps");
  if (settings.advection) return make_advection_solver(settings);
  switch (settings.method) {
    case Method::implicit_steps: return make_implicit_solver(settings);
    case Method::steady: return make_steady_solver(settings);
    case Method::effective: return make_effective_solver(settings);
    default: return make_explicit_solver(settings);
  }
}

double memory_needed(const Settings& settings) {
  const Grid& grid = settings.grid;
  const Medium& medium = settings.medium;
  const bool is_explicit = settings.method == Method::explicit_steps;
  const std::int64_t value_bytes = is_explicit ? bytes_of(settings.precision) : 8;
  int fields = is_explicit ? 2 : (settings.is_transient() ? 3 : 1);
  if (!medium.has_constant_sources()) ++fields;
  if (medium.has_fields()) fields += medium.conductivity_components(grid.dimensions);
  if (medium.capacity_field) ++fields;

  std::int64_t cell_bytes = fields * value_bytes + (medium.is_uniform() ? 0 : 1);
  if (is_explicit && !medium.is_uniform() && !medium.has_fields()) cell_bytes += 2;
  // Conjugate gradients and the finest level take 32; the coarser levels shrink by 8 or by 4.
  if (!is_explicit || settings.advection) cell_bytes += 32 + (grid.dimensions == 3 ? 14 : 24);
  // The flow's projection is the peak: three velocities, a potential, its source and labels.
  if (settings.advection) cell_bytes += 41;
  const int depth = ghost_depth_for(settings);
  double bytes =
      static_cast<double>(Layout(grid, value_bytes, depth).size) * static_cast<double>(cell_bytes);
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_driven(face))
      bytes += static_cast<double>(2 * value_bytes * grid.cells_on(face).size());
    // The routes of one layer, and those of all.
    if (grid.has_ghosts(face))
      bytes += static_cast<double>((depth > 1 ? depth + 1 : 1) *
                                   (2 * (8 + value_bytes) * grid.layer_on(face).size()));
  }
  return bytes;
}

}  // namespace kernos::diffusion
