// Arithmetic whose general form makes a GPU branch, for arguments that need no branch; and bits.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

#include "kernos/core/portable.hpp"

namespace kernos {

// std::sqrt of a finite sum of squares, to the bit, unless that is above 0 but below 1e-30.
template <class Real>
KERNOS_INLINE Real root_of_squares(Real squares) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float inverse = 0;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(squares, 0x1p-126F)));
    const float root = squares * inverse;
    return fmaf(fmaf(-root, root, squares), 0.5F * inverse, root);
  }
#endif
  return std::sqrt(squares);
}

// 1 / value, to the bit, for a size between 1e-37 and 1e37.
template <class Real>
KERNOS_INLINE Real reciprocal(Real value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Real, float>) {
    float inverse = 0;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
    return fmaf(inverse, fmaf(-value, inverse, 1.0F), inverse);
  }
#endif
  return 1 / value;
}

// The natural one of a positive number, to a few roundings. Unlike std::log it vectorises.
KERNOS_INLINE float logarithm(float value) {
  constexpr std::int32_t root_of_half = 0x3f3504f3;
  const auto bits = std::bit_cast<std::int32_t>(value);
  const std::int32_t exponent = (bits - root_of_half) >> 23;
  const auto near_one = std::bit_cast<float>(bits - exponent * (1 << 23));
  const float s = (near_one - 1) * reciprocal(near_one + 1);
  const float series =
      multiply_add(multiply_add(multiply_add(2.0F / 7, s * s, 0.4F), s * s, 2.0F / 3), s * s, 2.0F);
  return multiply_add(static_cast<float>(exponent), std::numbers::ln2_v<float>, s * series);
}

// The whole part, kept between 0 and `most`, which is below 2^23.
KERNOS_INLINE int whole_part(float number, int most) {
#ifdef __CUDA_ARCH__
  // Adding runs at eight times the rate of converting.
  const float kept = fminf(fmaxf(number, 0), static_cast<float>(most));
  return __float_as_int(__fadd_rz(kept, 0x1p23F)) - __float_as_int(0x1p23F);
#else
  const float from_zero = number > 0 ? number : 0;
  const auto limit = static_cast<float>(most);
  return static_cast<int>(from_zero < limit ? from_zero : limit);
#endif
}

// whole_part(a * b + 1, Most) for a power of two, in two instructions on a GPU.
template <int Most>
KERNOS_INLINE int whole_part_of_product(float a, float b) {
#ifdef __CUDA_ARCH__
  const float share = __saturatef(fmaf(a, b * (1.0F / Most), 1.0F / Most));
  return __float_as_int(__fmul_rz(share, Most * 0x1p-149F));  // a subnormal's bits are its count
#else
  return whole_part(multiply_add(a, b, 1.0F), Most);
#endif
}

// The whole number nearest to a * b, below 2^22 or 2^51. Adding rounds faster than converting.
template <class Real>
KERNOS_INLINE Real nearest_whole(Real a, Real b) {
  constexpr Real shift = Real{1.5} / std::numeric_limits<Real>::epsilon();
  return multiply_add(a, b, shift) - shift;
}

KERNOS_INLINE int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

KERNOS_INLINE int bits_below(std::uint32_t bits, int place) {
  return count_bits(bits & ((1U << place) - 1));
}

}  // namespace kernos
