// The effective conductivity, one axis in each step. The stored field is the departure from a ramp
// that falls by 1 from cell to cell: it is 0 on held faces, periodic on periodic ones, and exactly
// 0 everywhere in open space.
#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/solves/equation.hpp"
#include "kernos/diffusion/solves/parts.hpp"

namespace kernos::diffusion {
namespace {

// Returns whether any part joins the two faces. Every other part gets its exact, flat answer.
bool start_between_faces(const Equation& equation, const Model<double>& model, int axis,
                         double* field) {
  const Grid& grid = model.grid();
  const Parts found(equation, grid, model.halo());
  const Array<int>& parts = found.names();
  const Array<double> at_inlet = mark_parts_on(equation, grid, found, 2 * axis, field);
  const Array<double> at_outlet = mark_parts_on(equation, grid, found, 2 * axis + 1, field);
  const auto length = static_cast<double>(grid.cells[axis]);
  const auto total = reduce_nodes<Reduction<1>>(
      "kernos::diffusion::start_between_faces", equation.model, grid.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
        const bool is_fed = at_inlet(parts(node.offset)) != 0;
        const bool joins = is_fed && at_outlet(parts(node.offset)) != 0;
        const auto index = static_cast<double>(cell_of(equation.model.layout, node)[axis]);
        field[node.offset] = joins ? 0 : index + 0.5 - (is_fed ? 0 : length);
        partial.sum[0] += joins ? 1 : 0;
      });
  return total.sum[0] > 0;
}

// Returns whether any part leads all the way round.
bool start_periodic(const Equation& equation, const Model<double>& model, int axis, double* field) {
  fill(Array<double>(field, equation.model.layout.size), 0);
  return Parts(equation, model.grid(), model.halo()).winds_around(axis);
}

struct Response {
  Vector3 relative_flux;  // over the flux in the mean material
  double face_imbalance;  // between the flux through the first face and the mean one
};

// Along the axis the flux comes from the dissipation. The two are equal at the solution, but the
// dissipation's error is the square of the field's.
Response measure_response(const Equation& equation, const Grid& grid, int axis,
                          const double* field) {
  const auto total = reduce_nodes<Reduction<6>>(
      "kernos::diffusion::measure_response", equation.model, grid.owned,
      KOKKOS_LAMBDA(const Node& node, Reduction<6>& partial) {
        double dissipation = 0;
        equation.model.visit_borders(node, field, [&](const Crossing& border) {
          dissipation += border.inflow() * border.difference * (border.other >= 0 ? 0.5 : 1);
          if (border.face == Border::inside) return;
          unroll<3>([&](auto other) {
            partial.sum[other] -= border.inflow() * border.normal[other] / 2;
          });
          if (border.face == 2 * axis && cell_of(equation.model.layout, node)[axis] == 0)
            partial.sum[5] += border.inflow();
        });
        partial.sum[3] += dissipation;
        partial.sum[4] += equation.model.nodes.volume(node) *
                          equation.model.medium.own_exchange(2 * axis, equation.place(node.offset));
      });
  const double dissipation = total.sum[3];
  const double through_face = total.sum[5] * static_cast<double>(grid.cells[axis]);
  Response response{{}, std::abs(through_face / dissipation - 1)};
  for (int other = 0; other < 3; ++other) {
    response.relative_flux[other] = (other == axis ? dissipation : total.sum[other]) /
                                    total.sum[4] * (grid.spacing[other] / grid.spacing[axis]);
  }
  return response;
}

class EffectiveSolver final : public FieldSolver<double> {
 public:
  using FieldSolver::FieldSolver;

  void resume_at(std::int64_t step) override {
    step_ = step;
    if (step > 0) drive_along(settings_.effective_axes[step - 1]);
  }

 private:
  void drive_along(int axis) {
    settings_.faces = {};
    settings_.faces[2 * axis].kind = settings_.faces[2 * axis + 1].kind = FaceKind::value;
    Vector3 fall{};
    fall[axis] = 1;
    model_.drive(settings_, fall);
    scale_ = 1 / static_cast<double>(settings_.grid.cells[axis]);
  }

  int take_steps(std::int64_t /*most*/) override {
    const Grid& grid = settings_.grid;
    const int axis = settings_.effective_axes[step_];
    drive_along(axis);
    const Equation equation{grid.owned, model_.view()};
    const bool percolates = grid.periodic[axis]
                                ? start_periodic(equation, model_, axis, now_.data())
                                : start_between_faces(equation, model_, axis, now_.data());
    model_.halo().fill_ghosts(now_.data());
    Transport transport{percolates, mean_conductivity(settings_.medium, grid, axis)};
    Convergence convergence;
    if (percolates || grid.periodic[axis])
      convergence =
          EquationSolver(equation, model_).solve(equation, now_.data(), settings_.stopping);
    if (percolates) {
      const Response response = measure_response(equation, grid, axis, now_.data());
      transport.conductivity = times(response.relative_flux, transport.mean_conductivity);
      // What leaves a periodic face enters its partner, so their balance would say nothing.
      if (grid.periodic[axis]) convergence.imbalance = response.face_imbalance;
    }
    outcome_ = {convergence, transport, {}};
    return 1;
  }

  // From 1 on the low face to 0 on the high one.
  FieldView<double> field() const override { return {model_.view(), now_.data(), 1, scale_}; }

  double scale_ = 1;
};

}  // namespace

std::unique_ptr<Solver> make_effective_solver(const Settings& settings) {
  return std::make_unique<EffectiveSolver>(settings);
}

}  // namespace kernos::diffusion
