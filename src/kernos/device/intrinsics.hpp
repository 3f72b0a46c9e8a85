// Hints to a GPU's compiler and to the caches. None of them changes a result.
#pragma once

#include "kernos/core/portable.hpp"

namespace kernos {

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

// For the end of a loop around a vector loop. g++ would merge two of its rounds, and the inner loop
// would then no longer vectorise.
KERNOS_INLINE void keep_rounds_apart() {
#ifndef __CUDA_ARCH__
  asm volatile("");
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

// For a pointer to the device's main memory.
template <class Value>
KERNOS_INLINE Value* opaque(Value* pointer) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

// Issues the plain loads above before any below. A GPU's compiler would spread them out to save
// registers, and then wait for memory several times. The instruction only counts an event.
KERNOS_INLINE void keep_loads_above() {
#ifdef __CUDA_ARCH__
  asm volatile("pmevent 1;" : : : "memory");
#endif
}

}  // namespace kernos
