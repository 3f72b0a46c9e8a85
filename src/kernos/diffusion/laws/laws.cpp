#include "kernos/diffusion/laws/laws.hpp"

namespace kernos::diffusion {
namespace {

// Only a source that falls as the value rises may be taken implicitly. Where it is level, a secant
// towards where it drives the value may still find that it ends.
KERNOS_INLINE double sink_of(const FormulaView& formulas, int label, const Vector3& at, double time,
                             double value, double source, bool may_look_ahead) {
  const auto fall_over = [&](double step) {
    return (source - formulas(label, at, time, value + step)) / step;
  };
  const double scale = std::max(std::abs(value), 1e-3);
  double sink = fall_over(1e-7 * scale);
  if (sink == 0 || (may_look_ahead && sink * scale < 1e-3 * std::abs(source)))
    sink = fall_over(std::copysign(std::max(scale, 1.0), source));
  return sink > 0 && std::isfinite(sink) ? sink : 0;
}

}  // namespace

Laws::Laws(const Settings& settings)
    : is_for_solves_(settings.method != Method::explicit_steps),
      components_(settings.medium.conductivity_components(settings.grid.dimensions)) {
  const Medium& medium = settings.medium;
  if (!settings.has_laws()) return;
  std::vector<std::optional<Formula>> conductivities;
  std::vector<std::optional<Formula>> capacities;
  std::vector<Knot> knots;
  std::vector<int> first_knots{0};
  for (const Material& own : medium.materials) {
    for (int axis = 0; axis < 3; ++axis)
      conductivities.push_back(own.conductivity_law ? std::optional((*own.conductivity_law)[axis])
                                                    : std::nullopt);
    capacities.emplace_back(own.capacity_law.value_or(own.capacity));
    if (own.stores_unevenly())
      std::ranges::copy(tabulate_enthalpy(own, medium.typical_value), std::back_inserter(knots));
    first_knots.push_back(static_cast<int>(knots.size()));
  }
  conductivities_ = FormulaList(conductivities);
  capacities_ = FormulaList(capacities);
  if (knots.empty()) return;
  knots_ = to_device("kernos::diffusion::enthalpies", knots);
  first_knots_ = to_device("kernos::diffusion::enthalpies", first_knots);
}

void Laws::apply(const Fields& fields, const Grid& grid, const Layout& layout,
                 const NodeView& nodes, double time) const {
  const FormulaView conductivity = conductivities_.view();
  const FormulaView capacity = capacities_.view();
  const EnthalpyView enthalpy = enthalpies();
  const bool is_for_solves = is_for_solves_;
  const int components = components_;
  if (conductivities_.is_empty() && knots_.size() == 0 && fields.sources == nullptr) return;
  for_each_place(
      "kernos::diffusion::apply_laws", grid, layout, fields.medium, nodes, false,
      KOKKOS_LAMBDA(const Place& own, const Vector3& at) {
        const double value = fields.values[own.offset];
        for (int axis = 0; axis < components && conductivity.has(3 * own.label); ++axis)
          fields.medium.conductivities[axis][own.offset] =
              conductivity(3 * own.label + axis, at, time, value);
        if (enthalpy.has(own.label)) {
          // The table's is not a number where the law has ceased to hold.
          const double apparent = enthalpy.of(own.label).capacity(value);
          fields.medium.capacities[own.offset] = is_for_solves || std::isnan(apparent)
                                                     ? apparent
                                                     : capacity(own.label, at, time, value);
        }
        if (fields.sources == nullptr) return;
        const double source = fields.source_formulas(own.label, at, time, value);
        const double sink = fields.sinks[own.offset] =
            sink_of(fields.source_formulas, own.label, at, time, value, source, is_for_solves);
        fields.sources[own.offset] = is_for_solves ? source + sink * value : source;
      });
}

}  // namespace kernos::diffusion
