#include "kernos/diffusion/laws/heat_change.hpp"

namespace kernos::diffusion {

void keep_heat(const Model<double>& model, const double* before, double* field) {
  const ModelView<double> view = model.view();
  if (view.enthalpies.first_knots == nullptr) return;
  for_each_node(
      "kernos::diffusion::keep_heat", view, model.grid().owned, KOKKOS_LAMBDA(const Node& node) {
        const Place own = view.medium.place(node.offset);
        const double change = field[own.offset] - before[own.offset];
        if (!view.enthalpies.has(own.label) || change == 0) return;
        const Enthalpy enthalpy = view.enthalpies.of(own.label);
        const double value =
            enthalpy.value(enthalpy.heat(before[own.offset]) + view.medium.capacity(own) * change);
        // Beyond the table, the next look at the laws finds the value that broke it.
        const double end = enthalpy.knots[change > 0 ? enthalpy.count - 1 : 0].value;
        field[own.offset] = std::isnan(value) && !std::isnan(change)
                                ? std::nextafter(end, change * HUGE_VAL)
                                : value;
      });
  model.halo().fill_ghosts(field);
}

}  // namespace kernos::diffusion
