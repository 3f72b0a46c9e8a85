#include "kernos/cases/pairs/sources/coordinates.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "kernos/core/errors.hpp"

namespace kernos::pairs {

void keep_dimensions(Frame& frame, int kept) {
  Points& points = frame.points;
  if (kept == points.dimensions) return;
  Points fewer{kept, {}};
  for (std::int64_t k = 0; k < points.size() * kept; ++k)
    fewer.coordinates.push_back(points.at(k / kept, static_cast<int>(k % kept)));
  points = std::move(fewer);
  if (!frame.cell) return;
  for (Vector3& vector : frame.cell->vectors)
    std::fill(vector.begin() + std::min(kept, 3), vector.end(), 0);
}

Points directions_of(const Points& sky, const std::string& place) {
  constexpr double radians = std::numbers::pi / 180;
  Points directions;
  for (std::int64_t k = 0; k < sky.size(); ++k) {
    if (std::abs(sky.at(k, 1)) > 90) {
      throw InputError(
          fmt::format("{}: point {} (from 0) has the declination {}, beyond a pole; the right "
                      "ascension comes first, and both are in degrees",
                      place, k, sky.at(k, 1)));
    }
    const double ascension = radians * sky.at(k, 0);
    const double declination = radians * sky.at(k, 1);
    directions.coordinates.insert(
        directions.coordinates.end(),
        {std::cos(declination) * std::cos(ascension), std::cos(declination) * std::sin(ascension),
         std::sin(declination)});
  }
  return directions;
}

bool may_be_radians(const Points& sky) {
  std::array<double, 2> largest{};
  for (std::int64_t k = 0; k < 2 * sky.size(); ++k)
    largest[k % 2] = std::max(largest[k % 2], std::abs(sky.coordinates[k]));
  return largest[0] > 3 && largest[0] <= 2 * std::numbers::pi && largest[1] <= std::numbers::pi / 2;
}

}  // namespace kernos::pairs
