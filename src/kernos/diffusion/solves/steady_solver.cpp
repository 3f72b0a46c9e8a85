// The steady state. A part of the medium that nothing holds "floats": it has a steady state only
// if its sources cancel, and then keeps what it stored at the start, as it would in time.
#include "kernos/diffusion/laws/heat_change.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/solves/parts.hpp"
#include "kernos/diffusion/solves/solving_solver.hpp"

namespace kernos::diffusion {
namespace {

struct FloatingParts {
  Array<int> parts;
  Array<double> anchorages;

  KERNOS_INLINE bool holds(std::int64_t offset) const { return anchorages(parts(offset)) == 0; }
};

FloatingParts find_floating_parts(const Equation& equation, const Parts& parts) {
  return {parts.names(), sum_by_part(
                             equation, parts, KOKKOS_LAMBDA(const Node& node) {
                               return equation.is_held(node.offset) ? 1 : equation.anchorage(node);
                             })};
}

// Whether any of them conducts, and so can change in a solve.
bool any_conducts(const Equation& equation, const FloatingParts& floating) {
  return reduce_nodes<Reduction<1>>(
             "kernos::diffusion::find_floating", equation.model, equation.owned,
             KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
               if (floating.holds(node.offset))
                 equation.visit_joined(node,
                                       [&](int /*other*/, int /*face*/) { partial.sum[0] += 1; });
             })
             .sum[0] > 0;
}

// Of the source and the given fluxes; their sum, or the sum of their sizes.
Array<double> sum_gains(const Equation& equation, const Parts& parts, const FloatingParts& floating,
                        const double* field, bool as_sizes) {
  return sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Node& node) {
        double sum = 0;
        if (!floating.holds(node.offset)) return sum;
        const auto add = [&](double gain) { sum += as_sizes ? std::abs(gain) : gain; };
        add(equation.model.nodes.volume(node) * equation.model.source(equation.place(node.offset)));
        if (node.row >= 0 || node.faces != 0)
          equation.model.visit_borders(node, field,
                                       [&](const Crossing& border) { add(border.gain); });
        return sum;
      });
}

// Of the first node in that cell whose part does not balance.
Unbalanced unbalanced_part(const Equation& equation, const Grid& grid, const Index3& cell,
                           const Array<int>& names, const Array<double>& nets,
                           const Array<double>& grosses) {
  const auto found = reduce_nodes<Reduction<1, 3>>(
                         "kernos::diffusion::unbalanced_part", equation.model,
                         overlap(grid.owned, {cell, shifted(cell, {1, 1, 1})}),
                         KOKKOS_LAMBDA(const Node& node, Reduction<1, 3>& partial) {
                           partial.raise(0, nets(names(node.offset)));
                           partial.raise(1, -nets(names(node.offset)));
                           partial.raise(2, grosses(names(node.offset)));
                         })
                         .maximum;
  return {cell, (found[0] > found[1] ? found[0] : -found[1]) * grid.cell_volume(),
          found[2] * grid.cell_volume()};
}

// Throws Unbalanced, or takes the little that is left over out of the sources. Returns whether any
// part floats that a solve may change.
bool balance_floating_parts(const Equation& equation, Model<double>& model, const double* field,
                            double tolerance) {
  const Box domain = model.grid().domain();
  const Parts parts(equation, model.grid(), model.halo());
  const FloatingParts floating = find_floating_parts(equation, parts);
  const Array<double> nets = sum_gains(equation, parts, floating, field, false);
  const Array<double> grosses = sum_gains(equation, parts, floating, field, true);
  const auto found = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::find_unbalanced", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        const int part = floating.parts(node.offset);
        partial.sum[0] += std::abs(nets(part));
        if (std::abs(nets(part)) > tolerance * grosses(part))
          partial.raise(
              0, -static_cast<double>(domain.offset_of(cell_of(equation.model.layout, node))));
      });
  if (std::isfinite(found.maximum[0])) {
    throw unbalanced_part(equation, model.grid(),
                          domain.cell_at(static_cast<std::int64_t>(-found.maximum[0])),
                          parts.names(), nets, grosses);
  }
  if (found.sum[0] == 0) return any_conducts(equation, floating);

  const Array<double> volumes = sum_by_part(
      equation, parts,
      KOKKOS_LAMBDA(const Node& node) { return equation.model.nodes.volume(node); });
  const Array<double> sources = model.source_field();
  for_each_node(
      "kernos::diffusion::spread_remainder", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        const int part = floating.parts(node.offset);
        sources(node.offset) -= nets(part) / volumes(part);
      });
  wait_for_device();
  return true;
}

// Shifts each floating part as if its capacities were constant. Returns the largest shift, over the
// largest value.
double restore_stored(const Equation& equation, const Parts& parts, const Array<double>& initial,
                      const Array<double>& field) {
  const FloatingParts floating = find_floating_parts(equation, parts);
  const auto volume = KOKKOS_LAMBDA(const Node& node) {
    return floating.holds(node.offset) ? equation.model.nodes.volume(node) : 0;
  };
  const Array<double> capacities = sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Node& node) {
        return volume(node) * equation.model.medium.capacity(equation.place(node.offset));
      });
  const Array<double> excesses = sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Node& node) {
        const Place own = equation.place(node.offset);
        return volume(node) * (equation.model.heat(own, field(own.offset)) -
                               equation.model.heat(own, initial(own.offset)));
      });
  const auto found = reduce_nodes<Reduction<1, 2>>(
      "kernos::diffusion::restore_stored", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1, 2>& partial) {
        const int part = floating.parts(node.offset);
        const double shift = floating.holds(node.offset) ? excesses(part) / capacities(part) : 0;
        partial.raise(0, std::abs(shift));
        partial.raise(1, std::abs(field(node.offset) -= shift));
      });
  return found.maximum[0] > 0 ? found.maximum[0] / found.maximum[1] : 0;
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

class SteadySolver final : public SolvingSolver {
 public:
  explicit SteadySolver(const Settings& settings)
      : SolvingSolver(settings),
        may_float_(!is_one_anchored_part(settings) &&
                   balance_floating_parts(equation_with(), model_, now_.data(),
                                          settings.stopping.tolerance)) {}

 private:
  int take_steps(std::int64_t /*most*/) override {
    if (model_.has_laws()) {
      solve_nonlinear();
    } else {
      outcome_.convergence = EquationSolver(equation_with(), model_, &flow_)
                                 .solve(equation_with(), now_.data(), settings_.stopping);
      if (may_float_) restore();
    }
    trim_to_bounds();
    return 1;
  }

  // Shifting a part changes its materials, so the two take turns.
  void solve_nonlinear() {
    std::int64_t iterations = 0;
    double shift = 0;
    for (std::int64_t turn = 0; turn < settings_.stopping.most_iterations; ++turn) {
      Convergence reached = solve_in_rounds(0, [&] { return equation_with(); });
      reached.iterations = iterations += reached.iterations;
      outcome_.convergence = reached;
      if (!may_float_) return;
      const auto before = allocate<double>("kernos::diffusion::value_before", std::ssize(now_));
      copy_field(now_, before);
      shift = restore();
      keep_heat(model_, before.data(), now_.data());
      model_.follow(0, now_);
      if (shift <= settings_.stopping.tolerance) return;
    }
    throw NotSettled(settings_.stopping.most_iterations, shift);
  }

  double restore() {
    const Equation equation = equation_with();
    const double shift = restore_stored(equation, {equation, settings_.grid, model_.halo()},
                                        model_.initial_field(settings_), now_);
    model_.halo().fill_ghosts(now_.data());
    return shift;
  }

  bool may_float_;
};

}  // namespace

std::unique_ptr<Solver> make_steady_solver(const Settings& settings) {
  return std::make_unique<SteadySolver>(settings);
}

}  // namespace kernos::diffusion
