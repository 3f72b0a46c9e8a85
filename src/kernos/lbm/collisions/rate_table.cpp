#include "kernos/lbm/collisions/rate_table.hpp"

#include <bit>

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

// In lattice units, where the root of twice the squares is 2/3 of tau times the shear rate.
Rates<double> rates_at(const Settings& settings, const Formula& law, double squares) {
  const double dt = Units(settings).time;
  const auto molecular_tau = [&](double shear_rate) {
    const double ratio = law({shear_rate / dt, 0, 0}, 0) / settings.viscosity;
    return 0.5 + (settings.tau - 0.5) * std::fmax(std::fmin(ratio, thickest_fluid), thinnest_fluid);
  };
  const auto tau = [&](double shear_rate) {
    return molecular_tau(shear_rate) + 3 * settings.smagorinsky * settings.smagorinsky * shear_rate;
  };
  const double product = 1.5 * std::sqrt(2 * squares);
  double low = 0;
  double high = 2 * product;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (low + high) / 2;
    (middle * tau(middle) < product ? low : high) = middle;
  }
  const double even = product / high;
  const double molecular = molecular_tau(high);
  const double magic = settings.magic_follows_viscosity ? default_magic(molecular) : settings.magic;
  const double odd =
      settings.collision == CollisionKind::bgk ? even : 0.5 + magic / (molecular - 0.5);
  return {1 / even, 1 / (settings.smagorinsky > 0 ? std::max(odd, even) : odd)};
}

}  // namespace

template <class Real>
std::vector<RateLines<Real>> make_rate_table(const Settings& settings) {
  if (!settings.viscosity_law) return {};
  const Formula& law = *settings.viscosity_law;
  std::vector<RateLines<Real>> table;
  auto from = static_cast<double>(least_squares);
  Rates<double> first = rates_at(settings, law, from);
  for (int line = 1; line <= rate_line_count; ++line) {
    const auto to =
        static_cast<double>(std::bit_cast<float>((first_rate_line + line) << rate_line_shift));
    const Rates<double> last = rates_at(settings, law, to);
    const double even_slope = (last.even - first.even) / (to - from);
    const double odd_slope = (last.odd - first.odd) / (to - from);
    table.push_back({static_cast<Real>(first.even - even_slope * from),
                     static_cast<Real>(even_slope), static_cast<Real>(first.odd - odd_slope * from),
                     static_cast<Real>(odd_slope)});
    from = to;
    first = last;
  }
  return table;
}

template std::vector<RateLines<float>> make_rate_table(const Settings&);
template std::vector<RateLines<double>> make_rate_table(const Settings&);

}  // namespace kernos::lbm
