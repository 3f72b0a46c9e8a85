#include "lbm/reference_cumulant.hpp"

namespace kernos::lbm {
namespace {

// A power series in three variables, up to the square of each, as far as a lattice has moments.
constexpr Box powers{{}, {3, 3, 3}};
using PowerSeries = std::array<double, 27>;

PowerSeries product(const PowerSeries& a, const PowerSeries& b) {
  PowerSeries result{};
  visit_cells(powers, [&](const Index3& p) {
    visit_cells({{}, shifted(powers.high, negated(p))}, [&](const Index3& q) {
      result[powers.offset_of(shifted(p, q))] += a[powers.offset_of(p)] * b[powers.offset_of(q)];
    });
  });
  return result;
}

// Of a series without a constant term, whose seventh power is 0 here.
PowerSeries exponential(const PowerSeries& x) {
  PowerSeries sum{1};
  PowerSeries term{1};
  for (int n = 1; n <= 6; ++n) {
    term = product(term, x);
    for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += term[k] /= n;
  }
  return sum;
}

Index3 power_of(int a, int b) { return step_along(step_along({}, a, 1), b, 1); }

// The coefficient of that power in the polynomial that is 1 at the speed and 0 at the other two.
double lagrange(double speed, std::int64_t power) {
  return (speed == 0 ? Vector3{1, 0, -1} : Vector3{0, speed / 2, 0.5})[power];
}

}  // namespace

std::vector<double> collide_cumulants(const std::vector<Vector3>& directions,
                                      const std::vector<double>& shares, const CumulantStep& step) {
  Vector3 mean{};
  for (std::size_t i = 0; i < shares.size(); ++i)
    mean = plus(mean, times(directions[i], shares[i]));
  // Half of the force has acted by the collision, and all of it afterwards.
  const Vector3 velocity = plus(mean, times(step.acceleration, 0.5));
  const auto second = [&](int a, int b) {
    double sum = 0;
    for (std::size_t i = 0; i < shares.size(); ++i)
      sum += shares[i] * (directions[i][a] - velocity[a]) * (directions[i][b] - velocity[b]);
    return sum;
  };
  double isotropic = 0;
  for (int a = 0; a < step.dimensions; ++a) isotropic += second(a, a) / step.dimensions;

  // Each cumulant over its order's factorials. Those above the second relax to 0.
  PowerSeries logarithm{};
  for (int a = 0; a < step.dimensions; ++a) {
    logarithm[powers.offset_of(step_along({}, a, 1))] = mean[a] + step.acceleration[a];
    logarithm[powers.offset_of(power_of(a, a))] =
        (1.0 / 3 + (1 - step.shear_rate) * (second(a, a) - isotropic)) / 2;
    for (int b = 0; b < a; ++b)
      logarithm[powers.offset_of(power_of(a, b))] = (1 - step.shear_rate) * second(a, b);
  }

  const PowerSeries moments = exponential(logarithm);
  std::vector<double> after(shares.size());
  for (std::size_t i = 0; i < after.size(); ++i) {
    visit_cells(powers, [&](const Index3& p) {
      double term = moments[powers.offset_of(p)];
      for (int a = 0; a < 3; ++a) term *= (p[a] == 2 ? 2 : 1) * lagrange(directions[i][a], p[a]);
      after[i] += term;
    });
  }
  return after;
}

}  // namespace kernos::lbm
