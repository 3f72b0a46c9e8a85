#include "kernos/core/errors.hpp"
#include "kernos/core/layout.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/steps/step_choice.hpp"

namespace kernos::diffusion {

namespace {

double network_bytes(const Settings& settings, std::int64_t value_bytes) {
  const Network& network = *settings.medium.network;
  const auto bytes_in = [](const auto& list) {
    return std::ssize(list) * std::int64_t{sizeof(list[0])};
  };
  return static_cast<double>(bytes_in(network.cells) + bytes_in(network.forms) +
                             bytes_in(network.links) + bytes_in(network.walls) +
                             network.nodes * (20 + 4 * value_bytes) +
                             network.borders * (4 + value_bytes) * (settings.advection ? 2 : 1));
}

}  // namespace

std::unique_ptr<Solver> make_solver(const Settings& settings) {
  if (!settings.medium.network) {
    Settings listed = settings;
    listed.medium.network = find_network(settings, {});
    if (listed.medium.network) return make_solver(listed);
  }
  if (settings.has_axes() && (settings.advection || settings.has_laws()))
    throw InputError("effective properties are those of a linear medium without a flow");
  if (settings.has_live_flow() && settings.method != Method::explicit_steps)
    throw InputError("a live flow needs explicit steps");
  switch (settings.method) {
    case Method::implicit_steps: return make_implicit_solver(settings);
    case Method::steady: return make_steady_solver(settings);
    case Method::effective: return make_effective_solver(settings);
    case Method::electrode: return make_electrode_solver(settings);
    default:
      return settings.advection ? make_advection_solver(settings) : make_explicit_solver(settings);
  }
}

double memory_needed(const Settings& settings) {
  const Grid& grid = settings.grid;
  const Medium& medium = settings.medium;
  const bool is_explicit = settings.method == Method::explicit_steps;
  const std::int64_t value_bytes = bytes_of(working_precision(settings));
  int fields = is_explicit ? 2 : (settings.is_transient() ? 3 : 1);
  if (!medium.has_constant_sources() || settings.method == Method::electrode) ++fields;
  if (medium.has_fields()) fields += medium.conductivity_components(grid.dimensions);
  if (medium.capacity_field || medium.any(&Material::stores_unevenly)) ++fields;
  if (medium.has_source_laws()) ++fields;

  std::int64_t cell_bytes = fields * value_bytes + (medium.is_uniform() ? 0 : 1);
  if (is_explicit && !medium.is_uniform() && !medium.has_fields()) cell_bytes += 2;
  if (medium.network) cell_bytes += 4;
  if (settings.has_laws()) cell_bytes += is_explicit ? 8 : 12;
  // Conjugate gradients and the finest level take 32; the coarser levels shrink by 8 or by 4.
  const bool projects = settings.advection && !settings.has_live_flow();
  if (!is_explicit || projects) cell_bytes += 32 + (grid.dimensions == 3 ? 14 : 24);
  // In explicit steps the projection is the peak: three velocities, a potential, its source and
  // labels. A solve has the velocities, its past iterations, and levels that may only halve.
  if (projects) cell_bytes += is_explicit ? 41 : 130;
  // Velocities, rates, their sum, a kept field, and bits for bodies and faces.
  if (settings.has_live_flow()) cell_bytes += 8 * value_bytes + 3;
  const int depth = ghost_depth_for(settings);
  double bytes = static_cast<double>(Layout(grid, value_bytes, depth).size +
                                     (medium.network ? medium.network->extra_nodes() : 0)) *
                 static_cast<double>(cell_bytes);
  if (medium.network) bytes += network_bytes(settings, value_bytes);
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
