// Matrices of three rows, for rotations and moments of inertia.
#pragma once

#include "kernos/core/portable.hpp"
#include "kernos/core/vector.hpp"

namespace kernos {

using Matrix3 = std::array<Vector3, 3>;

constexpr Matrix3 diagonal(double value) { return {{{value, 0, 0}, {0, value, 0}, {0, 0, value}}}; }

constexpr Matrix3 transposed(const Matrix3& m) {
  return {{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}};
}

constexpr Vector3 product(const Matrix3& m, const Vector3& v) {
  return {dot(m[0], v), dot(m[1], v), dot(m[2], v)};
}

constexpr Matrix3 product(const Matrix3& a, const Matrix3& b) {
  const Matrix3 columns = transposed(b);
  return {product(columns, a[0]), product(columns, a[1]), product(columns, a[2])};
}

// Adds the moment of inertia of a mass at the end of an arm.
constexpr void add_inertia(Matrix3& inertia, double mass, const Vector3& arm) {
  for (int row = 0; row < 3; ++row) {
    inertia[row] = minus(inertia[row], times(arm, mass * arm[row]));
    inertia[row][row] += mass * dot(arm, arm);
  }
}

// About the vector, by its length in radians (Rodrigues).
KERNOS_INLINE Matrix3 rotation_by(const Vector3& turn) {
  const double angle = std::sqrt(dot(turn, turn));
  if (angle == 0) return diagonal(1);
  const Vector3 axis = times(turn, 1 / angle);
  const double sine = std::sin(angle);
  const double cosine = std::cos(angle);
  Matrix3 m = diagonal(cosine);
  for (int row = 0; row < 3; ++row) {
    m[row] = plus(m[row], times(axis, (1 - cosine) * axis[row]));
    m[row][(row + 1) % 3] -= sine * axis[(row + 2) % 3];
    m[row][(row + 2) % 3] += sine * axis[(row + 1) % 3];
  }
  return m;
}

// The other way round, below a quarter turn.
KERNOS_INLINE Vector3 turn_of(const Matrix3& m) {
  const Vector3 sines = times({m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]}, 0.5);
  const double sine = std::sqrt(dot(sines, sines));
  return sine > 0 ? times(sines, std::asin(std::min(sine, 1.0)) / sine) : sines;
}

}  // namespace kernos
