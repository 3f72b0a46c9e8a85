#include "kernos/core/runtime.hpp"

#include <stdexcept>

#include "kernos/core/host_memory.hpp"
#include "kernos/core/kokkos.hpp"

namespace kernos {
namespace {

bool poison_requested = false;

#ifdef KOKKOS_ENABLE_CUDA
void check(cudaError_t status, const std::string& what) {
  if (status != cudaSuccess) throw std::runtime_error(what + ": " + cudaGetErrorString(status));
}

// Kokkos would abort.
void require_device() {
  int count = 0;
  check(cudaGetDeviceCount(&count),
        "this build needs an NVIDIA GPU (./setup --cpu builds for CPUs), but CUDA reports");
}

std::array<std::int64_t, 2> free_and_total_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cannot query the GPU's memory");
  return {static_cast<std::int64_t>(free), static_cast<std::int64_t>(total)};
}
#else
void require_device() {}
#endif

}  // namespace

Runtime::Runtime() {
  require_device();
  initialize_kokkos_quietly();
}

Runtime::~Runtime() { Kokkos::finalize(); }

std::string backend_name() { return on_gpu ? "CUDA" : Device::name(); }

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

bool backend_is_gpu() { return on_gpu; }

#ifdef KOKKOS_ENABLE_CUDA
std::string device_name() { return Device().cuda_device_prop().name; }

std::int64_t device_memory_available() { return free_and_total_memory()[0]; }

std::int64_t device_memory_in_use() {
  const auto [free, total] = free_and_total_memory();
  return total - free;
}

void wait_for_device() {
  Kokkos::fence();
  // Kokkos 3 drops a launch that the driver refuses without a word.
  check(cudaGetLastError(), "a GPU kernel failed");
}
#else
std::string device_name() {
  const int threads = Device().concurrency();
  return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

std::int64_t device_memory_available() { return host_memory_available(); }

std::int64_t device_memory_in_use() { return host_memory_in_use(); }

void wait_for_device() { Kokkos::fence(); }
#endif

void set_poisoned_allocations(bool poisoned) { poison_requested = poisoned; }

bool allocations_are_poisoned() { return poison_requested; }

}  // namespace kernos
