#include "kernos/diffusion/laws/enthalpy.hpp"

#include "kernos/core/interval.hpp"

namespace kernos::diffusion {
namespace {

class CapacityCurve {
 public:
  explicit CapacityCurve(const Material& material)
      : law_(material.capacity_law.value_or(material.capacity).with_value({Operation::x, 0})) {}

  double operator()(double value) const { return law_({value, 0, 0}, 0); }

  // Adds values up to `to`, between which it is straight. Returns false where it ceases to hold.
  bool follow(double from, double to, std::vector<double>& values, int depth = 0) const {
    const auto holds = [](double capacity) { return capacity > 0 && capacity < 1e100; };
    const double middle = (from + to) / 2;
    const auto [least, greatest] = std::minmax({(*this)(from), (*this)(to)});
    // Interval arithmetic finds a peak that lies between the three samples.
    const Interval bounds = bounds_of(law_, {{{std::min(from, to), std::max(from, to)}}});
    const bool is_straight =
        holds((*this)(to)) && std::abs((*this)(middle) - (least + greatest) / 2) <= 1e-7 * least &&
        (depth >= 16 || (bounds.high < 1.05 * greatest && bounds.low > 0.95 * least));
    if (!is_straight && depth < 36 && values.size() < most_values)
      return follow(from, middle, values, depth + 1) && follow(middle, to, values, depth + 1);
    if (!holds((*this)(to)) || values.size() >= most_values) return false;
    values.push_back(to);
    return true;
  }

 private:
  static constexpr std::size_t most_values = 1 << 17;
  Formula law_;
};

}  // namespace

std::vector<Knot> tabulate_enthalpy(const Material& material, double typical) {
  const CapacityCurve curve(material);
  std::vector<double> values{typical};
  for (const double sign : {-1, 1}) {
    std::vector<double> side;
    double reach = std::max(std::abs(typical), 1.0) / 4;
    for (int doubling = 0; doubling < 40; ++doubling, reach *= 2) {
      if (!curve.follow(side.empty() ? typical : side.back(), typical + sign * reach, side)) break;
    }
    values.insert(values.end(), side.begin(), side.end());
  }
  const auto [least, greatest] = std::ranges::minmax(values);
  const double origin = std::clamp(0.0, least, greatest);
  const Melting melting = material.melting.value_or(Melting{});
  for (const double value : {origin, melting.range[0], melting.range[1]})
    values.push_back(std::clamp(value, least, greatest));
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());

  const auto melted = [&](double value) {
    const auto [first, last] = melting.range;
    return material.melting ? std::clamp((value - first) / (last - first), 0.0, 1.0) : 0;
  };
  std::vector<Knot> knots;
  std::vector<double> gains;  // from each knot to the next
  for (std::size_t k = 0; k + 1 < values.size(); ++k) {
    const double width = values[k + 1] - values[k];
    const double latent = melting.latent_heat * (melted(values[k + 1]) - melted(values[k])) / width;
    knots.push_back({values[k], 0, curve(values[k]) + latent,
                     (curve(values[k + 1]) - curve(values[k])) / width});
    gains.push_back(width * (knots[k].capacity + width * knots[k].slope / 2));
  }
  knots.push_back({values.back(), 0, curve(values.back()), 0});
  const auto first = static_cast<std::size_t>(std::ranges::find(values, origin) - values.begin());
  knots[first].heat = curve(origin) * origin + melting.latent_heat * melted(origin);
  for (std::size_t k = first; k + 1 < knots.size(); ++k)
    knots[k + 1].heat = knots[k].heat + gains[k];
  for (std::size_t k = first; k-- > 0;) knots[k].heat = knots[k + 1].heat - gains[k];
  return knots;
}

}  // namespace kernos::diffusion
