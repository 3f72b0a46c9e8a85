// The electrode tortuosity of Nguyen and others (2020), one axis in each step. Every pore wall is a
// capacitor. At low frequency they all charge at the same rate, and the real part of the impedance
// is the mean drop to the walls over the current. So one real solve gives the limit itself.
#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/solves/parts.hpp"

namespace kernos::diffusion {
namespace {

// Towards insulators, over the cell's volume. The domain's faces are no walls.
KERNOS_INLINE double wall_area(const Equation& equation, const Node& node, const double* field) {
  double area = 0;
  equation.model.visit_borders(node, field, [&](const Crossing& border) {
    if (border.rate == 0 && !border.is_on_domain() && border.other != node.offset &&
        equation.model.medium.conductivity(equation.place(node.offset), border.normal) > 0)
      area += border.area;
  });
  return area;
}

// Leaves each node's wall area per volume in `sources`, where the separator reaches it, and
// returns their sum. Those nodes start at 1, and the others stay at 0.
double find_walls(const Equation& equation, const Model<double>& model, int face, double* field,
                  double* sources) {
  const Parts found(equation, model.grid(), model.halo());
  const Array<int>& parts = found.names();
  const Array<double> reached = mark_parts_on(equation, model.grid(), found, face, field);
  const auto total = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::find_walls", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        const double area = reached(parts(node.offset)) != 0 ? wall_area(equation, node, field) : 0;
        sources[node.offset] = area / equation.model.nodes.volume(node);
        partial.sum[0] += area;
      });
  for_each_node(
      "kernos::diffusion::start_electrode", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        field[node.offset] = reached(parts(node.offset)) != 0 ? 1 : 0;
      });
  wait_for_device();
  return total.sum[0];
}

void scale_sources(const Equation& equation, double* sources, double factor) {
  for_each_node(
      "kernos::diffusion::scale_sources", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) { sources[node.offset] *= factor; });
}

// Weighted by the current that each wall takes.
double mean_drop(const Equation& equation, const double* field) {
  const auto total = reduce_nodes<Reduction<2>>(
      "kernos::diffusion::mean_drop", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<2>& partial) {
        const double current =
            equation.model.nodes.volume(node) * equation.model.source(equation.place(node.offset));
        partial.sum[0] += current;
        partial.sum[1] += current * (1 - field[node.offset]);
      });
  return total.sum[1] / total.sum[0];
}

class ElectrodeSolver final : public FieldSolver<double> {
 public:
  using FieldSolver::FieldSolver;

  void resume_at(std::int64_t step) override {
    step_ = step;
    if (step > 0) hold_separator(settings_.effective_axes[step - 1]);
  }

 private:
  void hold_separator(int axis) {
    settings_.faces = {};
    settings_.faces[2 * axis] = {FaceKind::value, 1};
    model_.drive(settings_, {});
  }

  int take_steps(std::int64_t /*most*/) override {
    const Grid& grid = settings_.grid;
    const int axis = settings_.effective_axes[step_];
    hold_separator(axis);
    double* const sources = model_.source_field().data();
    const Equation equation{grid.owned, model_.view()};
    const double area = find_walls(equation, model_, 2 * axis, now_.data(), sources);
    model_.halo().fill_ghosts(now_.data());
    Transport transport{area > 0, mean_conductivity(settings_.medium, grid, axis)};
    Convergence convergence;
    if (area > 0) {
      // With this current, straight pores of the same porosity fall to 0 at their far end.
      const double length = grid.length(axis);
      scale_sources(equation, sources,
                    -2 * transport.mean_conductivity * static_cast<double>(grid.domain().size()) /
                        (length * length * area));
      convergence =
          EquationSolver(equation, model_).solve(equation, now_.data(), settings_.stopping);
      // And they drop by 2/3 on average, or by a little more on so many cells.
      const auto cells = static_cast<double>(grid.cells[axis]);
      const double straight = (2 + 1 / (cells * cells)) / 3;
      transport.conductivity[axis] =
          transport.mean_conductivity * straight / mean_drop(equation, now_.data());
    }
    outcome_ = {convergence, transport, {}};
    return 1;
  }
};

}  // namespace

std::unique_ptr<Solver> make_electrode_solver(const Settings& settings) {
  return std::make_unique<ElectrodeSolver>(settings);
}

}  // namespace kernos::diffusion
