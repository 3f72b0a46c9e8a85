// Picks the values up to a limit from a CPU's list, without a branch that it could not foresee.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace kernos {

namespace detail {

// A bit for each of eight values. g++ would not find the one instruction for it.
template <class Real>
inline unsigned bits_up_to(const Real* values, Real limit) {
  unsigned bits = 0;
#if defined(__AVX__) && !defined(__CUDACC__)
  typedef Real Lanes __attribute__((vector_size(32)));  // NOLINT(*-using): loses the attribute
  for (int k = 0; k < 8; k += sizeof(Lanes) / sizeof(Real)) {
    Lanes lanes;
    std::memcpy(&lanes, values + k, sizeof(Lanes));
    if constexpr (sizeof(Real) == 4) {
      bits |= __builtin_ia32_movmskps256(reinterpret_cast<Lanes>(lanes <= limit));
    } else {
      bits |= __builtin_ia32_movmskpd256(reinterpret_cast<Lanes>(lanes <= limit)) << k;
    }
  }
#else
  for (int k = 0; k < 8; ++k) bits |= (values[k] <= limit ? 1U : 0U) << k;
#endif
  return bits;
}

// For each byte, the places of its set bits, in a byte each.
inline constexpr std::array<std::uint64_t, 256> places_of_bits = [] {
  std::array<std::uint64_t, 256> table{};
  for (int bits = 0; bits < 256; ++bits) {
    std::array<std::uint8_t, 8> places{};
    for (std::uint8_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((bits >> bit & 1) != 0) places[count++] = bit;
    }
    table[bits] = std::bit_cast<std::uint64_t>(places);
  }
  return table;
}();

}  // namespace detail

template <class Real>
struct Sieve {  // NOLINT(*-member-init): written before read
  static constexpr int length = 256;
  static constexpr int step = 8;

  alignas(64) std::array<Real, length> values;
  std::array<std::uint8_t, length + step> places;

  // Lists the places of those of the first `count` values, and returns how many they are.
  int keep_up_to(Real limit, int count) {
    int kept = 0;
    for (int start = 0; start < count; start += 4 * step) {
      // All loads first: a processor may hold them back until it knows where the stores go.
      std::uint64_t bits = 0;
      for (int k = 0; k < 4 * step; k += step)
        bits |= detail::bits_up_to(&values[start + k], limit) << k;
      if (count - start < 4 * step) bits &= (1U << (count - start)) - 1;
      for (int first = start; first < start + 4 * step; first += step, bits >>= step) {
        const std::uint64_t eight =
            detail::places_of_bits[bits & 255] + 0x0101010101010101U * first;
        std::memcpy(&places[kept], &eight, step);
        kept += std::popcount(bits & 255);
      }
    }
    return kept;
  }
};

}  // namespace kernos
