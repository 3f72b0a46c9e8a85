// IEEE binary16, for storage only. A GPU converts in hardware; the portable twin gives the same
// bits, but for a NaN's, and vectorises.
#pragma once

#include <bit>
#include <cstdint>

#include "kernos/core/portable.hpp"

namespace kernos {

enum class Half : std::uint16_t {};

// To the nearest, ties to even. From 65,520 on it is infinite.
KERNOS_INLINE Half to_half(float value) {
#ifdef __CUDA_ARCH__
  std::uint16_t bits = 0;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return Half{bits};
#else
  const auto bits = std::bit_cast<std::int32_t>(value);
  const std::int32_t size = std::min(bits & 0x7fffffff, 0x47800000);
  // Adding 2^13 times the value's leading power of two makes the processor round away the digits
  // that do not fit. Subnormal results all take the power of the least normal one.
  const std::int32_t power = std::max(size & 0x7f800000, 0x38800000);
  const std::int32_t lever = power + (13 << 23);
  const std::int32_t digits =
      std::bit_cast<std::int32_t>(std::bit_cast<float>(size) + std::bit_cast<float>(lever)) - lever;
  const std::int32_t nan_mark = (bits & 0x7fffffff) > 0x7f800000 ? 0x200 : 0;
  return static_cast<Half>((((power - 0x38800000) >> 13) + digits) | nan_mark |
                           (bits >> 16 & 0x8000));
#endif
}

KERNOS_INLINE float to_float(Half half) {
  const auto bits = static_cast<std::uint16_t>(half);
#ifdef __CUDA_ARCH__
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  const std::int32_t size = (bits & 0x7fff) << 13;
  // A subnormal is read as if it had the least normal exponent, and that leading 1 is taken off.
  const std::int32_t least_normal = size < 0x800000 ? 0x38800000 : 0;
  const std::int32_t bias = size >= 0xf800000 ? 0x70000000 : std::max(least_normal, 0x38000000);
  const float magnitude = std::bit_cast<float>(size + bias) - std::bit_cast<float>(least_normal);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude) | (bits & 0x8000U) << 16U);
#endif
}

}  // namespace kernos
