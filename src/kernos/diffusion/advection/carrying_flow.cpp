#include "kernos/diffusion/advection/carrying_flow.hpp"

namespace kernos::diffusion {
namespace {

// Leaves each slope in the ghost that it points to, whence it travels to the neighbour's ghost.
template <class Real>
void find_slopes_on(const UpwindFlux<Real>& upwind, const Grid& grid, int face, Real* slopes) {
  for_each_site(
      "kernos::diffusion::ghost_slopes", upwind.model.layout, grid.layer_on(face), 0,
      KOKKOS_LAMBDA(const Site& site) {
        slopes[site.beyond(face)] = upwind.slope_towards(site, face);
      });
}

std::vector<Route> from_ghosts_to_ghosts(std::vector<Route> routes) {
  for (Route& route : routes) route.owned = route.ghosts;
  return routes;
}

template <class Real>
Carried carried_through(const UpwindFlux<Real>& upwind, const Grid& grid, int face) {
  const auto total = reduce_cells<Reduction<2>>(
                         "kernos::diffusion::carried", grid.cells_on(face),
                         KOKKOS_LAMBDA(const Index3& cell, Reduction<2>& partial) {
                           const Site site = site_at(upwind.model.layout, cell);
                           partial.sum[0] += static_cast<double>(upwind.inward(site, face));
                           partial.sum[1] += upwind.inflow(site, face);
                         })
                         .over_ranks();
  return {total.sum[0] * grid.cell_volume(), total.sum[1] * grid.cell_volume()};
}

// An outlet takes away all that the cell's faces bring.
template <class Real>
Carried carried_through_opening(const UpwindFlux<Real>& upwind, const Grid& grid, int opening) {
  const auto total =
      reduce_listed<Reduction<2>>(
          "kernos::diffusion::carried_at_opening", upwind.model, grid.owned,
          KOKKOS_LAMBDA(const Node& node, Reduction<2>& partial) {
            upwind.model.visit_listed(node, upwind.field, [&](const Crossing& border) {
              if (border.condition != condition_of_opening(opening)) return;
              double rate = 0;
              for (int face = 0; face < face_count; ++face)
                rate -= static_cast<double>(upwind.inward(node, face));
              partial.sum[0] += rate;
              partial.sum[1] += border.inflow() / upwind.capacity +
                                rate * static_cast<double>(upwind.field[node.offset]) +
                                rate * static_cast<double>(upwind.model.datum);
            });
          })
          .over_ranks();
  return {total.sum[0] * grid.cell_volume(), total.sum[1] * grid.cell_volume()};
}

}  // namespace

template <class Real>
CarryingFlow<Real>::CarryingFlow(const Settings& settings, const Model<Real>& model)
    : settings_(settings), model_(model) {
  if (!settings.advection) return;
  flow_ = settings.has_live_flow() ? allocate_flow<Real>(settings.grid, model.layout())
                                   : project_flow<Real>(settings);
  if (settings.has_live_flow()) live_.emplace(settings, model, flow_.rates());
  slope_halo_ = {from_ghosts_to_ghosts(routes_across_faces(settings.grid, model.layout())),
                 sizeof(Real)};
  if (!slope_halo_.routes().empty())
    slopes_ = allocate<Real>("kernos::diffusion::ghost_slopes", model.layout().size);
}

template <class Real>
UpwindFlux<Real> CarryingFlow<Real>::upwind_of(const Real* field) const {
  const Grid& grid = settings_.grid;
  UpwindFlux<Real> upwind{model_.view(),
                          flow_.rates(),
                          field,
                          slopes_.data(),
                          0,
                          settings_.medium.materials[0].capacity,
                          settings_.method != Method::explicit_steps};
  if (!settings_.advection) return upwind;
  for (int face = 0; face < face_count; ++face) {
    if (!grid.has_ghosts(face)) continue;
    upwind.shared_sides |= bit_of(face);
    find_slopes_on(upwind, grid, face, slopes_.data());
  }
  slope_halo_.fill_ghosts(slopes_.data());
  return upwind;
}

template <class Real>
void CarryingFlow<Real>::measure(const Real* field, Measurement& result) const {
  if (!settings_.advection) return;
  const Grid& grid = settings_.grid;
  const UpwindFlux<Real> upwind = upwind_of(field);
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    if (!settings_.passes_flow(face)) continue;
    result.carried[face] = carried_through(upwind, grid, face);
    result.face_flows[face] += upwind.capacity * result.carried[face].amount;
  }
  if (live_) live_->close_balance(field, result);
  for (int k = 0; k < std::ssize(settings_.advection->openings); ++k)
    result.through_openings.push_back(carried_through_opening(upwind, grid, k));
}

template class CarryingFlow<float>;
template class CarryingFlow<double>;

}  // namespace kernos::diffusion
