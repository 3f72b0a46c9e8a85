// The pressure and the shear stress at wall points, and their means over time.
#pragma once

#include "kernos/lbm/surfaces/wall_points.hpp"

namespace kernos::lbm {

struct WallValues {
  double pressure = 0;
  Vector3 shear{};  // the stress along the wall, as the fluid pulls it
  double shear_size = 0;
  double y_plus = 0;  // of the first cell's centre

  constexpr void add(const WallValues& other, double weight) {
    pressure += weight * other.pressure;
    shear = plus(shear, times(other.shear, weight));
    shear_size += weight * other.shear_size;
    y_plus += weight * other.y_plus;
  }
};

// A cell's stress is known from its populations. That of two cells is extrapolated to the wall,
// which is second order. All ranks make each call, and get the values at their own points.
class WallGauge {
 public:
  // The solver outlives it.
  WallGauge(const Settings& settings, const Solver& solver, const std::vector<WallPoint>& points);
  ~WallGauge();
  WallGauge(const WallGauge&) = delete;
  WallGauge& operator=(const WallGauge&) = delete;

  std::vector<WallValues> now() const;
  void add_to_means(std::int64_t count);  // which includes this sample
  std::vector<WallValues> means() const;
  void set_means(std::span<const WallValues> values);

  static constexpr double bytes_per_point = 328;

  struct Arrays;

 private:
  std::unique_ptr<Arrays> arrays_;
};

}  // namespace kernos::lbm
