#include "kernos/core/frame.hpp"

#include <cmath>
#include <numbers>

namespace kernos {

Cell cell_from_angles(const Vector3& lengths, const Vector3& angles) {
  // As a sine, so that a right angle gives exactly 0.
  const auto cosine = [&](int k) { return std::sin((90 - angles[k]) * std::numbers::pi / 180); };
  // Rounding must not give a flat cell a height.
  const auto root = [](double square) { return square > 1e-14 ? std::sqrt(square) : 0; };
  const double sine = root(1 - cosine(2) * cosine(2));
  const double y = sine > 0 ? (cosine(0) - cosine(1) * cosine(2)) / sine : 0;
  const double z = root(1 - cosine(1) * cosine(1) - y * y);
  return {{{{lengths[0], 0, 0},
            {lengths[1] * cosine(2), lengths[1] * sine, 0},
            {lengths[2] * cosine(1), lengths[2] * y, lengths[2] * z}}}};
}

void Species::add(std::string_view name) {
  // Past this many they are labels of single points, and no use as species.
  constexpr std::size_t most_names = 256;
  if (names.size() == most_names) return of_points.push_back(most_names - 1);
  const auto known = std::ranges::find(names, name);
  of_points.push_back(static_cast<int>(known - names.begin()));
  if (known == names.end()) names.emplace_back(name);
}

}  // namespace kernos
