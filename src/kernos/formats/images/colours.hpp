// A pixel as one number. A grey one is its level. Any other keeps its colour beside its brightness,
// so that two colours of one brightness stay two phases.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace kernos::io {

// Far above the levels of any image, and still exact.
inline constexpr double first_colour = 0x1p52;

constexpr bool is_colour(double value) {
  return first_colour <= value && value < first_colour + 0x1p40;
}

// From red, green and blue of 8 or 16 bits.
inline double pixel_value(const std::array<double, 3>& parts, int bits) {
  if (parts[0] == parts[1] && parts[1] == parts[2]) return parts[0];
  double code = 0;
  for (const double part : parts) code = 256 * code + std::floor(std::ldexp(part, 8 - bits));
  return first_colour + 0x1p16 * code + std::round((parts[0] + parts[1] + parts[2]) / 3);
}

// The mean of red, green and blue.
inline double brightness_of(double value) {
  return is_colour(value) ? std::fmod(value, 0x1p16) : value;
}

// As 0xRRGGBB. A grey level is taken to have 8 bits.
inline double code_of(double value) {
  return is_colour(value) ? std::floor((value - first_colour) / 0x1p16) : 0x010101 * value;
}

}  // namespace kernos::io
