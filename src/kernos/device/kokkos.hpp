// The one place that includes Kokkos, and that knows how its releases differ.
#pragma once

#include <Kokkos_Core.hpp>

#include <array>

#include "kernos/device/intrinsics.hpp"

namespace kernos {

using Device = Kokkos::DefaultExecutionSpace;

inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<Device, Kokkos::HostSpace>::accessible;

// Host memory that the device can copy to and from while it computes.
#ifdef KOKKOS_ENABLE_CUDA
using StagingSpace = Kokkos::CudaHostPinnedSpace;
#else
using StagingSpace = Kokkos::HostSpace;
#endif

// Kokkos chooses where an argument is negative.
inline void initialize_kokkos_quietly(int gpu, int threads) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (gpu >= 0) settings.set_device_id(gpu);
  if (threads >= 0) settings.set_num_threads(threads);
  Kokkos::initialize(settings.set_disable_warnings(true));
#else
  Kokkos::InitArguments arguments;
  arguments.device_id = gpu;
  arguments.num_threads = threads;
  arguments.disable_warnings = true;
  Kokkos::initialize(arguments);
#endif
}

// Kokkos 3 gives all of a multiprocessor's fast memory to scratch, which leaves the L1 cache too
// small for the loads in flight. This asks for just so many bytes. Kokkos 4 needs no help.
template <class Body, class Policy>
void leave_room_for_cache([[maybe_unused]] int scratch_bytes) {
#if defined(__CUDACC__) && KOKKOS_VERSION < 40000
  using Launch = Kokkos::Impl::CudaParallelLaunch<Kokkos::Impl::ParallelFor<Body, Policy, Device>,
                                                  typename Policy::launch_bounds>;
  const auto most = static_cast<int>(Device().cuda_device_prop().sharedMemPerMultiprocessor);
  [[maybe_unused]] static const cudaError_t once = cudaFuncSetAttribute(
      Launch::get_kernel_func(), cudaFuncAttributePreferredSharedMemoryCarveout,
      std::min(divide_up(100 * scratch_bytes, most), 100));
#endif
}

}  // namespace kernos

// A lambda that the host could call too keeps its host half behind pointers that nvcc sets in each
// file apart. When the linker then mixes two files' copies of a template, one of them is null.
#ifdef __CUDACC__
#undef KOKKOS_LAMBDA
#define KOKKOS_LAMBDA [=] __device__
#endif
