// What the links and the walls of listed cells conduct, for the materials as they are now.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/diffusion/model/device_medium.hpp"

namespace kernos::diffusion {

// A node gains rate * (given - value) + gain, per volume of a cell.
template <class Real>
struct WallState {
  Real rate = 0;
  Real given = 0;
  Real gain = 0;
};

template <class Real>
struct BorderView {
  const Real* weights = nullptr;  // by link
  const WallState<Real>* walls = nullptr;
  const Real* capacities = nullptr;  // by row, times its volume
};

struct Condition {
  enum class Kind { closed, value, film, inflow };

  Kind kind = Kind::closed;
  double emissivity = 0;
};

// What enters a wall with a film, per area, as flux + transfer (ambient - the value on the wall).
struct Film {
  double transfer, ambient, flux;

  // What is left of that when a resistance lies behind the wall. A node beyond the wall gives a
  // negative one.
  KERNOS_INLINE double share(double resistance) const {
    return transfer == 0 ? 1 : 1 / std::max(1 + transfer * resistance, 0.25);
  }

  // With radiation, by Newton's method on the wall's temperature. A slope of at least the secant's
  // keeps a cold start from overshooting.
  KERNOS_INLINE Film radiating(double emissivity, double value, double resistance) const {
    const double strength = emissivity * stefan_boltzmann;
    Film line = *this;
    double wall = value;
    for (int step = 0; step < 100; ++step) {
      const double hot = std::max(wall, 0.0);
      const double secant = strength * (hot * hot + ambient * ambient) * (hot + ambient);
      const double slope = secant > 0 ? std::max(secant, 4 * strength * hot * hot * hot) : 1;
      line = {transfer + slope, ambient,
              flux + secant * (ambient - hot) - slope * (ambient - wall)};
      const double before = wall;
      wall = value +
             resistance * line.share(resistance) * (line.flux + line.transfer * (ambient - value));
      if (!(std::abs(wall - before) > 1e-14 * std::abs(wall))) break;
    }
    return line;
  }
};

// The formulas of a condition come in this order.
inline constexpr int formulas_per_condition = 3;  // the given value or the ambient, transfer, flux

template <class Real>
struct WallRule {
  MediumView<Real> medium;
  const Condition* conditions;
  FormulaView formulas;
  FormulaView conductivity_laws;  // three for each label
  const double* resistances;      // of contacts, by two labels
  double time;

  KERNOS_INLINE WallState<double> state(const WallForm& wall, const Place& own, const Vector3& at,
                                        double value) const {
    const Condition& condition = conditions[wall.condition];
    if (condition.kind == Condition::Kind::closed) return {};
    const auto formula = [&](int k) {
      return formulas(formulas_per_condition * wall.condition + k, at, time);
    };
    const auto area = static_cast<double>(wall.area);
    const double given = formula(0);
    if (condition.kind == Condition::Kind::inflow)
      return {std::max(area, 0.0) * static_cast<double>(medium.capacity(own)), given};
    const bool has_law = medium.averages(own, own);
    double conductivity = medium.conductivity(own, wall.normal);
    if (condition.kind == Condition::Kind::value) {
      for (int axis = 0; axis < 3 && has_law; ++axis) {
        const auto part = static_cast<double>(wall.normal[axis]);
        if (part != 0)
          conductivity += part * part * conductivity_laws(3 * own.label + axis, at, time, given);
      }
      if (wall.area == 0)
        return {static_cast<double>(wall.completion) * conductivity / (has_law ? 2 : 1), given};
      const double resistance = static_cast<double>(wall.near) * (has_law ? 2 : 1) / conductivity;
      return {area / (resistance + resistances[own.label * medium.label_count + wall.label]),
              given};
    }
    if (conductivity == 0 && !has_law) return {};
    const double resistance = static_cast<double>(wall.near) / std::max(conductivity, 1e-30);
    Film film{formula(1), given, formula(2)};
    if (film.transfer < 0) film.transfer = std::numeric_limits<double>::quiet_NaN();
    if (condition.emissivity > 0) film = film.radiating(condition.emissivity, value, resistance);
    const double share = area * film.share(resistance);
    return {share * film.transfer, given, share * film.flux};
  }
};

template <class Real>
class Borders {
 public:
  Borders(const Settings& settings, const NodeList& nodes);

  BorderView<Real> view() const { return {weights_.data(), walls_.data(), capacities_.data()}; }
  bool varies_in_time() const { return formulas_.varies_in_time(); }
  bool rates_vary_in_time() const { return rates_vary_; }

  void take_conditions(const Settings& settings);
  void weigh_links(const MediumView<Real>& medium) const;
  // Radiation needs the field.
  void weigh_walls(const MediumView<Real>& medium, const Layout& layout,
                   FormulaView conductivity_laws, double time, double datum,
                   const Real* field) const;

 private:
  Grid grid_;
  NodeView nodes_;
  Array<Real> weights_, capacities_;
  Array<WallState<Real>> walls_;
  Array<double> resistances_;  // of contacts, by two labels
  Array<Condition> conditions_;
  FormulaList formulas_;
  bool rates_vary_ = false;
};

extern template class Borders<float>;
extern template class Borders<double>;

}  // namespace kernos::diffusion
