#pragma once

#include <cmath>

#include "kernos/core/box.hpp"

namespace kernos {

constexpr Vector3 plus(const Vector3& a, const Vector3& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}
constexpr Vector3 minus(const Vector3& a, const Vector3& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}
constexpr Vector3 times(const Vector3& a, double factor) {
  return {a[0] * factor, a[1] * factor, a[2] * factor};
}

constexpr double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

constexpr Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double norm(const Vector3& a) { return std::sqrt(dot(a, a)); }

// Of length 1, or else 0.
inline Vector3 normalised(const Vector3& a) { return norm(a) > 0 ? times(a, 1 / norm(a)) : a; }

// Along which the vector is longest.
inline int main_axis_of(const Vector3& a) {
  return std::max({0, 1, 2},
                  [&](int first, int second) { return std::abs(a[first]) < std::abs(a[second]); });
}

template <class Number>
constexpr Vector3 as_vector(const std::array<Number, 3>& a) {
  return {static_cast<double>(a[0]), static_cast<double>(a[1]), static_cast<double>(a[2])};
}

// The point that far along from one to the other.
constexpr Vector3 between(const Vector3& from, const Vector3& to, double fraction) {
  return plus(from, times(minus(to, from), fraction));
}

}  // namespace kernos
