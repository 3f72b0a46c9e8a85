#include "kernos/core/frame.hpp"

#include <cmath>
#include <numbers>

#include "kernos/core/errors.hpp"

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

Cell cell_from_numbers(const std::vector<double>& numbers, int dimensions) {
  const auto count = static_cast<int>(numbers.size());
  const std::string axes = std::to_string(dimensions);
  if (dimensions > 3) throw InputError("cannot hold points in " + axes + " dimensions");
  Cell cell{{}, {true, dimensions > 1, dimensions > 2}};
  if (count == dimensions * dimensions && count > 1) {
    for (int k = 0; k < count; ++k) cell.vectors[k / dimensions][k % dimensions] = numbers[k];
    return cell;
  }
  if (count != dimensions && (count != 6 || dimensions != 3))
    throw InputError("needs " + axes + " lengths or " + axes + " vectors for points in " + axes +
                     "D");
  if (std::ranges::min(numbers) < 0) throw InputError("has a negative entry");
  if (count == 6)
    return cell_from_angles({numbers[0], numbers[1], numbers[2]},
                            {numbers[3], numbers[4], numbers[5]});
  for (int k = 0; k < dimensions; ++k) cell.vectors[k][k] = numbers[k];
  return cell;
}

int place_among(std::vector<std::string>& names, std::string_view name) {
  const auto place = std::ranges::find(names, name) - names.begin();
  if (place == std::ssize(names)) names.emplace_back(name);
  return static_cast<int>(place);
}

void Species::add(std::string_view name) {
  // Past this many they are labels of single points, and no use as species.
  constexpr std::size_t most_names = 256;
  if (names.size() == most_names) return of_points.push_back(most_names - 1);
  of_points.push_back(place_among(names, name));
}

}  // namespace kernos
