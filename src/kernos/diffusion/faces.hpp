// Conditions on the domain's faces. The stencil takes a missing neighbour to be the cell itself,
// which closes the face; a "driven" face then adds what crosses it.
#pragma once

#include "kernos/core/device_formula.hpp"
#include "kernos/core/layout.hpp"
#include "kernos/core/loops.hpp"
#include "kernos/diffusion/scheme.hpp"

namespace kernos::diffusion {

// The part that the step kernel captures. A cell gains rate * (given - feedback * value).
template <class Real>
struct FaceRules {
  unsigned driven = 0;
  std::array<Real, face_count> rate{};
  std::array<Real, face_count> feedback{};
  std::array<Real*, face_count> given{};

  KERNOS_INLINE Real add_gain(int face, Real target, Real value, Real change) const {
    return multiply_add(rate[face], target - feedback[face] * value, change);
  }
};

// Owns the tables of given values and keeps them up to date.
template <class Real>
class Faces {
 public:
  explicit Faces(const Settings& settings) : grid_(settings.grid) {
    const Stencil stencil = stencil_of(settings);
    for (int face = 0; face < face_count; ++face) {
      if (!settings.is_driven(face) || !grid_.is_bounded(face)) continue;
      const Face& condition = settings.faces[face];
      const bool held = condition.kind == FaceKind::value;
      rules_.driven |= bit_of(face);
      rules_.rate[face] = static_cast<Real>(
          held ? 2 * stencil.weights[face]
               : settings.dt / (settings.capacity * grid_.spacing[axis_of(face)]));
      rules_.feedback[face] = held ? 1 : 0;
      tables_[face] = allocate<Real>("kernos::diffusion::face_table", grid_.layer_on(face).size());
      rules_.given[face] = tables_[face].data();
      formulas_[face] = DeviceFormula(condition.given);
      if (condition.given.varies_in_time()) varying_ |= bit_of(face);
      fill_table(face, 0);
    }
  }

  const FaceRules<Real>& rules() const { return rules_; }

  void prepare_step(double time) {
    for (int face = 0; face < face_count; ++face) {
      if ((varying_ & bit_of(face)) != 0) fill_table(face, time);
    }
  }

  // Public only because nvcc wants that of a function with a kernel in it.
  void fill_table(int face, double time) {
    const Grid grid = grid_;
    const Box layer = grid.layer_on(face);
    const DeviceFormula formula = formulas_[face];
    const Array<Real> table = tables_[face];
    for_each_cell(
        "kernos::diffusion::fill_face_table", layer, KOKKOS_LAMBDA(const Index3& cell) {
          Vector3 at = grid.centre(cell);
          at[axis_of(face)] = grid.face_position(face);
          table(layer.offset_of(cell)) = static_cast<Real>(formula(at, time));
        });
  }

 private:
  Grid grid_;
  FaceRules<Real> rules_;
  unsigned varying_ = 0;
  std::array<Array<Real>, face_count> tables_;
  std::array<DeviceFormula, face_count> formulas_;
};

}  // namespace kernos::diffusion
