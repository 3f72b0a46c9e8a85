// Conductivities, capacities and sources that depend on the value. Each is worked out for the field
// as it is and stored cell by cell, so that the kernels of linear runs do the rest.
#pragma once

#include "kernos/diffusion/laws/enthalpy.hpp"
#include "kernos/diffusion/model/region_formulas.hpp"

namespace kernos::diffusion {

struct EnthalpyView {
  const Knot* knots = nullptr;
  const int* first_knots = nullptr;  // by label; null if all capacities are constant

  KERNOS_INLINE bool has(int label) const {
    return first_knots != nullptr && first_knots[label] < first_knots[label + 1];
  }
  KERNOS_INLINE Enthalpy of(int label) const {
    return {knots + first_knots[label], first_knots[label + 1] - first_knots[label]};
  }
};

class Laws {
 public:
  explicit Laws(const Settings& settings);

  EnthalpyView enthalpies() const { return {data_of(knots_), data_of(first_knots_)}; }
  FormulaView conductivities() const { return conductivities_.view(); }

  // What the kernel reads and writes. The conductivities and capacities are the medium's.
  struct Fields {
    MediumView<double> medium;
    const double* values;
    FormulaView source_formulas;
    double* sources;  // null unless one depends on the value
    double* sinks;    // how fast it falls as the value rises
  };

  // For a solve, the capacity includes the latent heat and the source is sources - sinks * value.
  // An explicit step takes the sensible capacity, which never makes a change look smaller than it
  // is.
  void apply(const Fields& fields, const Grid& grid, const Layout& layout, const NodeView& nodes,
             double time) const;

 private:
  bool is_for_solves_;
  int components_;
  FormulaList conductivities_, capacities_;
  Array<Knot> knots_;
  Array<int> first_knots_;
};

}  // namespace kernos::diffusion
