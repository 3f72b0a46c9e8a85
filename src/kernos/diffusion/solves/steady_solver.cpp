// The steady state. A part of the medium that nothing holds "floats": it has a steady state only
// if its sources cancel, and then keeps what it stored at the start, as it would in time.
#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/solves/equation.hpp"
#include "kernos/diffusion/solves/parts.hpp"

namespace kernos::diffusion {
namespace {

struct FloatingParts {
  Array<int> parts;
  Array<double> anchorages;

  KERNOS_INLINE bool holds(std::int64_t offset) const { return anchorages(parts(offset)) == 0; }
};

FloatingParts find_floating_parts(const Equation& equation, const Parts& parts) {
  return {parts.names(), sum_by_part(
                             equation, parts, KOKKOS_LAMBDA(const Site& site) {
                               return equation.is_held(site.offset) ? 1 : equation.absorption(site);
                             })};
}

// Of the source and the given fluxes; their sum, or the sum of their sizes.
Array<double> sum_gains(const Equation& equation, const Parts& parts, const FloatingParts& floating,
                        bool as_sizes) {
  return sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Site& site) {
        double sum = 0;
        if (!floating.holds(site.offset)) return sum;
        const auto add = [&](double gain) { sum += as_sizes ? std::abs(gain) : gain; };
        add(equation.model.source(equation.place(site.offset)));
        unroll<face_count>([&](auto face) {
          const FaceCell<double> outside = equation.model.face_cell(site, face);
          add(outside.rate * outside.given);
        });
        return sum;
      });
}

// From the rank that owns the cell.
double value_at(const Array<double>& array, const Model<double>& model, const Index3& cell) {
  const bool is_here = model.grid().owned.contains(cell);
  return ranks::sum_of(is_here ? gather_list(array.data(), {model.layout().offset_of(cell)})[0]
                               : 0);
}

// Throws Unbalanced, or takes the little that is left over out of the sources.
void balance_floating_parts(Model<double>& model, double tolerance) {
  const Equation equation{model.grid().owned, model.view()};
  const Box domain = model.grid().domain();
  const Parts parts(equation, model.grid());
  const FloatingParts floating = find_floating_parts(equation, parts);
  const Array<double> nets = sum_gains(equation, parts, floating, false);
  const Array<double> grosses = sum_gains(equation, parts, floating, true);
  const auto found =
      reduce_indices<Reduction<1>>(
          "kernos::diffusion::find_unbalanced", std::ssize(nets),
          KOKKOS_LAMBDA(std::int64_t part, Reduction<1> & partial) {
            partial.sum[0] += std::abs(nets(part));
            if (std::abs(nets(part)) > tolerance * grosses(part))
              partial.raise(
                  0, -static_cast<double>(domain.offset_of(equation.model.layout.cell_at(part))));
          })
          .over_ranks();
  if (std::isfinite(found.maximum[0])) {
    const Index3 cell = domain.cell_at(static_cast<std::int64_t>(-found.maximum[0]));
    const double volume = model.grid().cell_volume();
    const double net = value_at(nets, model, cell) * volume;
    throw Unbalanced(cell, net, value_at(grosses, model, cell) * volume);
  }
  if (found.sum[0] == 0) return;

  const Array<double> counts = sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Site& /*site*/) { return 1.0; });
  const Array<double> sources = model.source_field();
  for_each_site(
      "kernos::diffusion::spread_remainder", model.layout(), equation.owned, 0,
      KOKKOS_LAMBDA(const Site& site) {
        const int part = floating.parts(site.offset);
        sources(site.offset) -= nets(part) / counts(part);
      });
  wait_for_device();
}

void restore_stored(const Equation& equation, const Parts& parts, const Array<double>& initial,
                    const Array<double>& field) {
  const FloatingParts floating = find_floating_parts(equation, parts);
  const auto capacity = KOKKOS_LAMBDA(const Site& site) {
    return floating.holds(site.offset) ? equation.model.medium.capacity(equation.place(site.offset))
                                       : 0;
  };
  const Array<double> capacities = sum_by_part(equation, parts, capacity);
  const Array<double> excesses = sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Site& site) {
        return capacity(site) * (field(site.offset) - initial(site.offset));
      });
  for_each_site(
      "kernos::diffusion::restore_stored", equation.model.layout, equation.owned, 0,
      KOKKOS_LAMBDA(const Site& site) {
        const int part = floating.parts(site.offset);
        if (floating.holds(site.offset)) field(site.offset) -= excesses(part) / capacities(part);
      });
  wait_for_device();
}

// Spares the search where no part can float.
bool is_one_anchored_part(const Settings& settings) {
  const Material& material = settings.medium.materials[0];
  const auto* const conductivity = material.conductivity.data();
  bool is_anchored = false;
  for (int face = 0; face < 2 * settings.grid.dimensions; ++face) {
    if (conductivity[axis_of(face)] == 0) return false;
    is_anchored |= settings.is_driven(face) && settings.faces[face].kind == FaceKind::value;
  }
  return is_anchored && settings.medium.is_uniform();
}

class SteadySolver final : public FieldSolver<double> {
 public:
  explicit SteadySolver(const Settings& settings)
      : FieldSolver(settings), may_float_(!is_one_anchored_part(settings)) {
    if (may_float_) balance_floating_parts(model_, settings.stopping.tolerance);
  }

 private:
  int take_steps(std::int64_t /*most*/) override {
    const Equation equation{settings_.grid.owned, model_.view()};
    outcome_.convergence =
        EquationSolver(equation, model_).solve(equation, now_.data(), settings_.stopping);
    if (!may_float_) return 1;
    restore_stored(equation, {equation, settings_.grid}, model_.initial_field(settings_), now_);
    model_.halo().fill_ghosts(now_.data());
    return 1;
  }

  bool may_float_;
};

}  // namespace

std::unique_ptr<Solver> make_steady_solver(const Settings& settings) {
  return std::make_unique<SteadySolver>(settings);
}

}  // namespace kernos::diffusion
