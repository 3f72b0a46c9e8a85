// Diffusion in a flow, by Heun's method: the mean of the field and of two Euler steps from it. That
// is of second order, and keeps the bounds that one Euler step keeps.
#include "kernos/diffusion/advection/core_stage.hpp"
#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/time_step.hpp"
#include "kernos/ranks/decomposition.hpp"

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

Solids solids_in(const Medium& medium) {
  const auto insulates = [](const Material& own) {
    return own.conductivity == Vector3{} && !own.held_value && own.source.is_zero() &&
           own.decay == 0;
  };
  const std::span bodies = std::span(medium.materials).subspan(1);
  if (medium.has_fields() || !medium.has_constant_sources() || medium.materials[0].held_value ||
      !std::ranges::all_of(bodies, insulates))
    return Solids::any;
  return bodies.empty() ? Solids::none : Solids::insulators;
}

// The rim is the one layer of cells on each driven face and towards each other rank.
Zones zones_of_stage(const Settings& settings) {
  const Grid& grid = settings.grid;
  std::array<bool, face_count> sides = grid.sides_with_ghosts();
  for (int face = 0; face < face_count; ++face)
    sides[face] = sides[face] || (grid.is_bounded(face) && settings.is_driven(face));
  Zones zones = zones_of(extents_of(grid.owned), sides, {1, 1, 1});
  for (Box& layer : zones.rim) layer = shifted(layer, grid.owned.low);
  zones.core = shifted(zones.core, grid.owned.low);
  return zones;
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

template <class Real>
struct TotalFlux {
  FieldView<Real> diffusing;
  UpwindFlux<Real> upwind;
  double capacity;

  KERNOS_INLINE double inflow(const Index3& cell, int face) const {
    return diffusing.inflow(cell, face) +
           capacity * upwind.inflow(site_at(upwind.model.layout, cell), face);
  }
};

template <class Real>
class AdvectionSolver final : public FieldSolver<Real> {
 public:
  explicit AdvectionSolver(const Settings& settings)
      : FieldSolver<Real>(settings),
        flow_(project_flow<Real>(settings)),
        stage_(allocate<Real>("kernos::diffusion::stage", std::ssize(this->now_))),
        slope_halo_(from_ghosts_to_ghosts(this->model_.halo().routes()), sizeof(Real)),
        slopes_(allocate<Real>("kernos::diffusion::ghost_slopes",
                               slope_halo_.routes().empty() ? 0 : std::ssize(stage_))),
        zones_(zones_of_stage(settings)),
        solids_(solids_in(settings.medium)) {
    if (solids_ != Solids::none) body_bits_ = find_body_bits(this->model_.view(), zones_.core);
    this->outcome_.projection = flow_.projection;
    // The projection may have made some cell faster than the step was chosen for.
    const double needed = settings.dt * (1 / diffusive_limits(settings).monotone + flow_.fastest);
    substeps_ = std::max(static_cast<int>(std::ceil(needed * (1 - 1e-9))), 1);
  }

  Measurement measure(bool with_sketch) const override {
    Measurement result = FieldSolver<Real>::measure(with_sketch);
    const Grid& grid = this->settings_.grid;
    const UpwindFlux<Real> upwind = upwind_of(this->now_);
    for (int face = 0; face < 2 * grid.dimensions; ++face) {
      if (!this->settings_.passes_flow(face)) continue;
      result.carried[face] = carried_through(upwind, grid, face);
      result.face_flows[face] += capacity() * result.carried[face].amount;
    }
    return result;
  }

  FieldAccess flux() const override {
    const TotalFlux<Real> total{this->field(), upwind_of(this->now_), capacity()};
    return this->flux_of([total] { return total; });
  }

  // A flow also forgets, once it has crossed the domain.
  double rounding_error(bool when_steady) const override {
    const double crossing = 4 * static_cast<double>(std::ranges::max(this->settings_.grid.cells)) /
                            (flow_.fastest * this->settings_.dt);
    return this->rounding_error_in(upwind_of(this->now_),
                                   std::min(static_cast<double>(this->step_), crossing),
                                   when_steady && !std::isfinite(crossing));
  }

 private:
  int take_steps(std::int64_t /*most*/) override {
    const double dt = this->settings_.dt / substeps_;
    const StepRule<Real> rule(this->model_.view(), dt, true);
    for (int left = substeps_ - 1; left >= 0; --left) {
      const double end = this->time_at(this->step_ + 1) - left * dt;
      for (const bool is_second : {false, true}) {
        const Array<Real>& target = is_second ? this->now_ : stage_;
        take_stage({upwind_of(is_second ? stage_ : this->now_), rule, this->now_.data(),
                    target.data(), static_cast<Real>(is_second)});
        this->model_.set_time(end, target);
      }
    }
    return 1;
  }

  void take_stage(const Stage<Real>& stage) const {
    static const std::string label = "kernos::diffusion::advect_rim";
    for (const Box& layer : zones_.rim)
      for_each_site(label, this->model_.layout(), layer, ~0U, stage);
    this->model_.halo().fill_ghosts(stage.target, [&] {
      if (solids_ == Solids::none) return step_core<Solids::none>(stage);
      solids_ == Solids::any ? step_core<Solids::any>(stage) : step_core<Solids::insulators>(stage);
    });
  }

  template <Solids Kind>
  void step_core(const Stage<Real>& stage) const {
    static const std::string label = "kernos::diffusion::advect";
    const Layout& layout = this->model_.layout();
    const Formula& source = this->settings_.medium.materials[0].source;
    const CoreStage<Real, Kind> kernel{
        stage, body_bits_.data(), static_cast<Real>(Kind == Solids::any ? 0 : source({}, 0)),
        layout.local(zones_.core.low), layout.local(zones_.core.high)};
    sweep_part(label, kernel.part(), kernel, kernel.tile, 32);
  }

  // Good until the next one is made.
  UpwindFlux<Real> upwind_of(const Array<Real>& field) const {
    const Grid& grid = this->settings_.grid;
    UpwindFlux<Real> upwind{this->model_.view(), flow_.rates(), field.data(), slopes_.data(), 0};
    for (int face = 0; face < face_count; ++face) {
      if (!grid.has_ghosts(face)) continue;
      upwind.shared_sides |= bit_of(face);
      find_slopes_on(upwind, grid, face, slopes_.data());
    }
    slope_halo_.fill_ghosts(slopes_.data());
    return upwind;
  }

  double capacity() const { return this->settings_.medium.materials[0].capacity; }

  Flow<Real> flow_;
  Array<Real> stage_;
  Exchange slope_halo_;
  Array<Real> slopes_;
  Zones zones_;
  Solids solids_;
  Array<BodyBits> body_bits_;
  int substeps_ = 1;
};

}  // namespace

std::unique_ptr<Solver> make_advection_solver(const Settings& settings) {
  return make_in<Solver, AdvectionSolver>(settings.precision, settings);
}

}  // namespace kernos::diffusion
