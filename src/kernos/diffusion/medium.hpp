// What each cell is made of.
#pragma once

#include <limits>
#include <optional>

#include "kernos/core/cell_values.hpp"
#include "kernos/core/formula.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::diffusion {

struct Network;

inline constexpr double stefan_boltzmann = 5.670374419e-8;  // W / (m² K⁴)

// What enters through a wall, per area:
//   flux + transfer (ambient - u) + emissivity stefan_boltzmann (ambient⁴ - u⁴)
struct Surface {
  Formula transfer{};
  Formula ambient{};
  Formula flux{};
  double emissivity = 0;
};

// The latent heat, per volume, is taken up evenly over the range.
struct Melting {
  std::array<double, 2> range{};
  double latent_heat = 0;
};

struct Contact {
  std::array<int, 2> labels{};
  double resistance = 0;  // for a unit of area
};

struct Material {
  Vector3 conductivity{1, 1, 1};  // the diffusivity when the capacity is 1
  double capacity = 1;
  double decay = 0;                        // per unit of time
  Formula source{};                        // per volume and time
  std::optional<Formula> initial_value{};  // in place of the problem's
  std::optional<Formula> held_value{};     // then nothing else applies
  bool takes_conductivity_field = false;
  bool takes_capacity_field = false;
  // Where it borders an insulator. An insulating body's goes before that of what borders on it.
  std::optional<Surface> surface{};
  // With these two, the numbers above only choose the step and place the nodes of cut cells.
  std::optional<VectorFormula> conductivity_law{};
  std::optional<Formula> capacity_law{};  // of u alone
  std::optional<Melting> melting{};

  bool insulates() const {
    return conductivity == Vector3{} && !held_value && !takes_conductivity_field &&
           !conductivity_law;
  }
  bool conducts() const { return !held_value && !insulates(); }
  bool stores_unevenly() const { return capacity_law || melting; }
  bool has_laws() const { return conductivity_law || stores_unevenly(); }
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

  std::vector<Contact> contacts;
  geometry::Shared<Network>
      network;               // from find_network(); make_solver() adds one that cuts nothing
  double typical_value = 0;  // at which every capacity's law holds
  bool has_eddies = false;   // that add to the background's conductivity, cell by cell

  template <class Test>
  bool any(const Test& test) const {
    return std::ranges::any_of(materials, test);
  }

  bool has_fields() const {
    return conductivity_field || capacity_field || has_eddies || any(&Material::has_laws);
  }
  bool is_uniform() const { return materials.size() == 1 && !has_fields() && !network; }

  double resistance(int first, int second) const {
    const auto found = std::ranges::find_if(contacts, [&](const Contact& contact) {
      return std::ranges::is_permutation(contact.labels, std::array{first, second});
    });
    return found == contacts.end() ? 0 : found->resistance;
  }

  // The label whose surface lies between a conductor and an insulator, if either has one.
  std::optional<int> surface_between(int conductor, int insulator) const {
    if (insulator > 0 && materials[insulator].surface) return insulator;
    return materials[conductor].surface ? std::optional(conductor) : std::nullopt;
  }

  int label(const Index3& cell) const { return labels ? (*labels)(cell) : 0; }

  static double conductivity(const Material& material, int axis) {
    return material.held_value ? std::numeric_limits<double>::infinity()
                               : material.conductivity[axis];
  }
  double conductivity(const Index3& cell, int axis) const {
    return conductivity(cell, axis, label(cell));
  }
  double conductivity(const Index3& cell, int axis, int of_label) const {
    const Material& material = materials[of_label];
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
      if (const auto& law = material.conductivity_law)
        return std::count(law->begin(), law->begin() + dimensions, law->front()) == dimensions;
      return material.takes_conductivity_field
                 ? conductivity_field->components == 1
                 : std::count(k.begin(), k.begin() + dimensions, k[0]) == dimensions;
    });
    return is_isotropic ? 1 : dimensions;
  }

  bool has_sources() const {
    return any([](const Material& m) { return !m.source.is_zero(); });
  }
  bool has_constant_sources() const {
    return std::ranges::all_of(materials, [](const Material& m) { return m.source.is_constant(); });
  }
  bool has_source_laws() const {
    return any([](const Material& m) { return m.source.varies_with_value(); });
  }
  bool has_decay() const {
    return any([](const Material& m) { return m.decay != 0; });
  }
};

}  // namespace kernos::diffusion
