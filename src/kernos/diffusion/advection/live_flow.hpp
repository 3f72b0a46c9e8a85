// A flow that changes from step to step, for which a projection would be far too slow.
//
// Its rates keep a little divergence. A stage works on differences, so that makes no new extreme,
// but it does lose or gain a little of the total. That amount is known, and is given back.
#pragma once

#include "kernos/diffusion/advection/upwind.hpp"

namespace kernos::diffusion {

// Of the fluid, per volume of a cell. Values are less the datum.
struct Leak {
  double rate = 0;    // at which the total falls short
  double outlet = 0;  // the mean value of what leaves, or else of all
  double least = 0, greatest = 0;
  double room = 0;  // the sum of (value - least) (greatest - value)
};

template <class Real>
class LiveRates {
 public:
  LiveRates(const Settings& settings, const Model<Real>& model, const FaceRates<Real>& rates);

  std::array<DeviceField, 3> velocity() const;

  // Sets the rates, and the eddies' conductivity. Returns what these add to the fastest exchange.
  double take_velocity() const;

  // In a step whose two stages start from these fields.
  Leak leak_between(const Real* start, const Real* staged) const;
  // Adds that amount, most to the values furthest from both extremes (after Bermejo and Conde).
  // Returns the part for which a sharp front has no room yet.
  double restore(const Leak& leak, double amount, Real* field) const;

  // Lets what the faces seem to keep of the fluid leave through the main outlet.
  void close_balance(const Real* field, Measurement& result) const;

  // Public only because nvcc wants that of a function with a kernel in it.
  double set_rates() const;
  double set_eddies() const;

 private:
  std::array<const Real*, 3> velocities() const;

  const Settings& settings_;
  const Model<Real>& model_;
  FaceRates<Real> rates_;
  std::array<Array<Real>, 3> velocity_;
  Array<Real> gains_;  // the sum of each cell's inward rates
  Array<std::uint8_t> passages_;
};

extern template class LiveRates<float>;
extern template class LiveRates<double>;

}  // namespace kernos::diffusion
