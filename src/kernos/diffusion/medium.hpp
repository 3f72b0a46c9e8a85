// What each cell is made of.
#pragma once

#include <limits>
#include <optional>

#include "kernos/core/cell_values.hpp"
#include "kernos/core/formula.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::diffusion {

struct Material {
  Vector3 conductivity{1, 1, 1};  // the diffusivity when the capacity is 1
  double capacity = 1;
  double decay = 0;                        // per unit of time
  Formula source{};                        // per volume and time
  std::optional<Formula> initial_value{};  // in place of the problem's
  std::optional<Formula> held_value{};     // then nothing else applies
  bool takes_conductivity_field = false;
  bool takes_capacity_field = false;
};

// Between two cell centres. A held cell conducts without limit, so its value reaches its surface.
template <class Real>
KERNOS_INLINE Real harmonic_mean(Real a, Real b) {
  constexpr Real unlimited = std::numeric_limits<Real>::infinity();
  const Real low = a < b ? a : b;
  const Real high = a < b ? b : a;
  const Real share = high == unlimited ? 1 : high / (low + high);
  return low == 0 || low == unlimited ? 0 : 2 * low * share;
}

struct Medium {
  std::vector<Material> materials{Material{}};  // by label
  geometry::Shared<geometry::Labels> labels;    // all 0 when absent
  geometry::Shared<CellValues> conductivity_field;
  geometry::Shared<CellValues> capacity_field;

  bool has_fields() const { return conductivity_field || capacity_field; }
  bool is_uniform() const { return materials.size() == 1 && !has_fields(); }

  int label(const Index3& cell) const { return labels ? (*labels)(cell) : 0; }

  static double conductivity(const Material& material, int axis) {
    return material.held_value ? std::numeric_limits<double>::infinity()
                               : material.conductivity[axis];
  }
  double conductivity(const Index3& cell, int axis) const {
    const Material& material = materials[label(cell)];
    return material.takes_conductivity_field ? conductivity_field->at(cell, axis)
                                             : conductivity(material, axis);
  }

  // A held cell stores nothing.
  static double capacity(const Material& material) {
    return material.held_value ? 0 : material.capacity;
  }
  double capacity(const Index3& cell) const {
    const Material& material = materials[label(cell)];
    return material.takes_capacity_field ? capacity_field->at(cell) : capacity(material);
  }

  // How many conductivities a cell needs when they are stored as a field.
  int conductivity_components(int dimensions) const {
    const bool is_isotropic = std::ranges::all_of(materials, [&](const Material& material) {
      const Vector3& k = material.conductivity;
      return material.takes_conductivity_field
                 ? conductivity_field->components == 1
                 : std::count(k.begin(), k.begin() + dimensions, k[0]) == dimensions;
    });
    return is_isotropic ? 1 : dimensions;
  }

  bool has_sources() const {
    return std::ranges::any_of(materials, [](const Material& m) { return !m.source.is_zero(); });
  }
  bool has_constant_sources() const {
    return std::ranges::all_of(materials, [](const Material& m) { return m.source.is_constant(); });
  }
  bool has_decay() const {
    return std::ranges::any_of(materials, [](const Material& m) { return m.decay != 0; });
  }
};

}  // namespace kernos::diffusion
