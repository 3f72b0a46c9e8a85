// The heat that a material stores per volume, where its capacity varies or it melts. A table makes
// that an exact function of the value with an exact inverse, so a step conserves it to rounding
// however sharp a peak it jumps over.
#pragma once

#include "kernos/diffusion/medium.hpp"

namespace kernos::diffusion {

// From here to the next knot the capacity is linear. It includes the latent heat.
struct Knot {
  double value;
  double heat;
  double capacity;
  double slope;
};

// All give NaN beyond the first and the last knot.
struct Enthalpy {
  const Knot* knots;
  int count;

  KERNOS_INLINE double heat(double value) const {
    const Knot& knot = find(&Knot::value, value);
    const double rise = value - knot.value;
    return holds(&Knot::value, value) ? knot.heat + rise * (knot.capacity + rise * knot.slope / 2)
                                      : nan();
  }

  KERNOS_INLINE double capacity(double value) const {
    const Knot& knot = find(&Knot::value, value);
    return holds(&Knot::value, value) ? knot.capacity + (value - knot.value) * knot.slope : nan();
  }

  KERNOS_INLINE double value(double heat) const {
    const Knot& knot = find(&Knot::heat, heat);
    const double gain = heat - knot.heat;
    const double last =
        std::sqrt(std::max(knot.capacity * knot.capacity + 2 * knot.slope * gain, 0.0));
    return holds(&Knot::heat, heat) ? knot.value + 2 * gain / (knot.capacity + last) : nan();
  }

 private:
  KERNOS_INLINE static double nan() { return std::numeric_limits<double>::quiet_NaN(); }

  KERNOS_INLINE bool holds(double Knot::*key, double wanted) const {
    return knots[0].*key <= wanted && wanted <= knots[count - 1].*key;
  }

  KERNOS_INLINE const Knot& find(double Knot::*key, double wanted) const {
    int low = 0;
    for (int high = count - 1; high - low > 1;)
      (wanted < knots[(low + high) / 2].*key ? high : low) = (low + high) / 2;
    return knots[low];
  }
};

// Outwards from `typical`, for as far as the capacity stays finite and above 0. The heat counts
// from a value of 0, with the nearest capacity where the table does not reach that far.
std::vector<Knot> tabulate_enthalpy(const Material& material, double typical);

}  // namespace kernos::diffusion
