#pragma once

#include <cstdint>

namespace kernos {

// The n-th output of SplitMix64 (Steele, Lea and Flood, 2014) from a seed: random access to a
// random sequence, so results do not depend on who computes which part.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t bits = seed + (n + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// Uniform on [0, 1).
constexpr double random_unit(std::uint64_t seed, std::uint64_t n) {
  return static_cast<double>(random_bits(seed, n) >> 11U) * 0x1p-53;
}

}  // namespace kernos
