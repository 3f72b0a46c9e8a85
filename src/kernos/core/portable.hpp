// What code needs to run on both host and device, without including Kokkos.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#define KERNOS_INLINE __host__ __device__ __forceinline__
#elif defined(__SANITIZE_ADDRESS__)
#define KERNOS_INLINE inline
#elif defined(__clang__)
#define KERNOS_INLINE inline __attribute__((always_inline, flatten))  // or lambdas stay calls
#else
// With always_inline too, g++ leaves lambdas as calls in a large file, and no loop vectorises.
#define KERNOS_INLINE inline __attribute__((flatten))
#endif

// For a CPU's innermost loops: one function, with all that it calls inlined. With the sanitizers'
// checks in it, such a function takes g++ over ten minutes.
#ifdef __SANITIZE_ADDRESS__
#define KERNOS_FLATTEN
#else
#define KERNOS_FLATTEN __attribute__((flatten, noinline))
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

// For memory that the kernel never writes: a GPU may then issue the load as early as it likes.
template <class Value>
KERNOS_INLINE Value read_only(const Value& value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<Value>) {
    return __ldg(&value);
  } else {
    using Piece = std::conditional_t<alignof(Value) < sizeof(int4), int2, int4>;
    static_assert(alignof(Value) >= sizeof(Piece));
    Value copy;
    for (std::size_t k = 0; k < sizeof(Value) / sizeof(Piece); ++k) {
      const Piece piece = __ldg(reinterpret_cast<const Piece*>(&value) + k);
      memcpy(reinterpret_cast<Piece*>(&copy) + k, &piece, sizeof(Piece));
    }
    return copy;
  }
#else
  return value;
#endif
}

// Starts to fetch a value that is needed later, without holding a register meanwhile.
KERNOS_INLINE void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address);
  asm volatile("");  // or g++ drops a caller that does nothing else
#endif
}

// The same for a cache line that another GPU thread needs, some microseconds later.
KERNOS_INLINE void prefetch_for_others([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

// Hides a value's origin from a GPU's compiler, which would work out what follows from it ahead of
// a loop and keep that in registers.
KERNOS_INLINE int opaque(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

// Issues the plain loads above before any below. A GPU's compiler would spread them out to save
// registers, and then wait for memory several times. The instruction only counts an event.
KERNOS_INLINE void keep_loads_above() {
#ifdef __CUDA_ARCH__
  asm volatile("pmevent 1;" : : : "memory");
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
