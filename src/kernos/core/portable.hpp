// What code needs to run on both host and device, without including Kokkos.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define KERNOS_INLINE __host__ __device__ __forceinline__
#elif defined(__clang__)
// clang flattens only one level of calls, so each level asks for it.
#define KERNOS_INLINE inline __attribute__((always_inline, flatten))
#else
#define KERNOS_INLINE inline
#endif

// For a CPU's innermost loops: one function, with all that it calls inlined. With the sanitizers'
// checks in it, such a function takes g++ over ten minutes.
#ifdef __SANITIZE_ADDRESS__
#define KERNOS_FLATTEN
#else
#define KERNOS_FLATTEN __attribute__((flatten, noinline))
#endif

// For a large function that many kernels call. A CPU build compiles it once, not into each.
#ifdef __CUDACC__
#define KERNOS_SHARED KERNOS_INLINE
#else
#define KERNOS_SHARED inline KERNOS_FLATTEN
#endif

namespace kernos {

// a * b + c. Rounded once, and so the same bits everywhere, on GPUs and on CPUs with FMA.
template <class Real>
KERNOS_INLINE Real multiply_add(Real a, Real b, Real c) {
#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return std::fma(a, b, c);
#else
  return a * b + c;
#endif
}

namespace detail {
template <class Body, int... Indices>
KERNOS_INLINE void unroll(const Body& body, std::integer_sequence<int, Indices...> /*indices*/) {
  (body(std::integral_constant<int, Indices>{}), ...);
}
}  // namespace detail

// Calls body(0) ... body(Count - 1) with compile-time indices, which keeps arrays in registers.
template <int Count, class Body>
KERNOS_INLINE void unroll(const Body& body) {
  detail::unroll(body, std::make_integer_sequence<int, Count>{});
}

template <class Integer>
constexpr Integer divide_up(Integer count, Integer divisor) {
  return (count + divisor - 1) / divisor;
}

}  // namespace kernos
