#include "kernos/device/runtime.hpp"

#include <sstream>

#include "kernos/core/cores.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/core/host_memory.hpp"
#include "kernos/device/kokkos.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos {
namespace {

bool poison_requested = false;

bool has_thread_count() {
  return std::getenv("OMP_NUM_THREADS") != nullptr || std::getenv("KOKKOS_NUM_THREADS") != nullptr;
}

#ifdef KOKKOS_ENABLE_CUDA
int ranks_on_device = 1;

void check(cudaError_t status, const std::string& what) {
  if (status != cudaSuccess) throw std::runtime_error(what + ": " + cudaGetErrorString(status));
}

// Kokkos would abort.
int count_gpus() {
  int count = 0;
  check(cudaGetDeviceCount(&count),
        "this build needs an NVIDIA GPU (./setup --cpu builds for CPUs), but CUDA reports");
  return count;
}

// Kokkos 3 shrinks the L1 cache for the whole process, which slows other libraries' kernels by up
// to a third. Its own kernels each ask for what they need.
void restore_cache_choice() { cudaDeviceSetCacheConfig(cudaFuncCachePreferNone); }

std::array<std::int64_t, 2> free_and_total_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cannot query the GPU's memory");
  return {static_cast<std::int64_t>(free), static_cast<std::int64_t>(total)};
}
#else
int count_gpus() { return 0; }
void restore_cache_choice() {}
#endif

// A thread that stays on its core stays near the pages that it touched first. This binds only when
// the run has a thread for each of its cores. The first stays free, and so do helpers that it
// starts. Returns whether it has bound them.
bool bind_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  const bool is_chosen =
      std::getenv("OMP_PROC_BIND") != nullptr || std::getenv("OMP_PLACES") != nullptr;
  if (on_gpu || is_chosen || Device().concurrency() != usable_cores()) return false;
  const cpu_set_t cores = allowed_cores();
#pragma omp parallel
  if (omp_get_thread_num() > 0) bind_thread(cores, omp_get_thread_num());
  return true;
#else
  return false;
#endif
}

}  // namespace

Runtime::Runtime() : is_owner_(!Kokkos::is_initialized()) {
  if (!is_owner_) return;
  const int gpus = count_gpus();
  const bool shares_node = ranks::count_on_node() > 1;
  initialize_kokkos_quietly(shares_node && gpus > 0 ? ranks::index_on_node() % gpus : -1,
                            shares_node && !has_thread_count() ? ranks::cores() : -1);
  restore_cache_choice();
  has_bound_threads_ = bind_threads();
}

void Runtime::return_to_own_core() const {
  if (!has_bound_threads_) return;
  const cpu_set_t cores = allowed_cores();
  if (sched_getcpu() == nth_core(cores, 0)) return;
  bind_thread(cores, 0);
  sched_setaffinity(0, sizeof(cores), &cores);
}

Runtime::~Runtime() {
  if (is_owner_) Kokkos::finalize();
}

std::shared_ptr<const Runtime> shared_runtime() {
  static const auto runtime = std::make_shared<const Runtime>();
  return runtime;
}

ProfileRegion::ProfileRegion(const char* name)
    : is_open_(Kokkos::Profiling::profileLibraryLoaded()) {
  if (is_open_) Kokkos::Profiling::pushRegion(name);
}

ProfileRegion::~ProfileRegion() {
  if (is_open_) Kokkos::Profiling::popRegion();
}

std::string backend_name() { return on_gpu ? "CUDA" : Device::name(); }

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

bool backend_is_gpu() { return on_gpu; }

#ifdef KOKKOS_ENABLE_CUDA
std::string device_name() { return Device().cuda_device_prop().name; }

std::int64_t device_memory_available() { return free_and_total_memory()[0] / ranks_on_device; }

int device_number() { return Device().cuda_device(); }

bool is_on_device(const void* memory) {
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, memory), "cannot tell where an array lies");
  return place.type == cudaMemoryTypeDevice && place.device == device_number();
}

std::shared_ptr<void> lasting_memory(std::int64_t bytes) {
  void* memory = nullptr;
  if (cudaMalloc(&memory, bytes) == cudaSuccess) return {memory, cudaFree};
  cudaGetLastError();  // or the next kernel would get the blame
  throw std::bad_alloc();
}

// A scheduler may show each rank only its own card, so the cards' own names tell who shares one.
void count_ranks_on_device() {
  const cudaUUID_t card = Device().cuda_device_prop().uuid;
  ranks_on_device = ranks::count_sharing(std::string(card.bytes, sizeof(card.bytes)));
}

std::optional<std::string> idle_cores_warning() { return std::nullopt; }

std::int64_t device_memory_in_use() {
  const auto [free, total] = free_and_total_memory();
  return total - free;
}

void wait_for_device() {
  Kokkos::fence();
  // Kokkos 3 drops a launch that the driver refuses without a word.
  check(cudaGetLastError(), "a GPU kernel failed");
}

static cudaStream_t stream_for(Copies way) {
  const auto make = [] {
    cudaStream_t made = nullptr;
    check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "cannot make a CUDA stream");
    return made;
  };
  static const std::array streams{make(), make()};
  return streams[static_cast<int>(way)];
}

void start_copy(Copies way, const void* source, std::int64_t bytes, void* target) {
  check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_for(way)),
        "a GPU copy failed");
}

void finish_copies(Copies way) {
  check(cudaStreamSynchronize(stream_for(way)), "a GPU copy failed");
}
#else
std::string device_name() {
  const int threads = Device().concurrency();
  return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

std::int64_t device_memory_available() { return host_memory_available() / ranks::count_on_node(); }

int device_number() { return 0; }

bool is_on_device(const void* /*memory*/) { return true; }

std::shared_ptr<void> lasting_memory(std::int64_t bytes) {
  return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
}

void count_ranks_on_device() {}

std::optional<std::string> idle_cores_warning() {
  const int offered = ranks::cores_of_launcher();
  const int used = ranks::count_on_node() * Device().concurrency();
  if (has_thread_count() || 2 * used > offered) return std::nullopt;
  return "mpirun has bound the ranks to " + std::to_string(used) + " of this node's " +
         std::to_string(offered) + " cores; add --bind-to none, or start a rank for each core";
}

std::int64_t device_memory_in_use() { return host_memory_in_use(); }

void wait_for_device() { Kokkos::fence(); }

void start_copy(Copies /*way*/, const void* source, std::int64_t bytes, void* target) {
  if (bytes > 0) std::memcpy(target, source, bytes);
}

void finish_copies(Copies /*way*/) {}
#endif

void copy_beside_kernels(const void* source, std::int64_t bytes, void* target) {
  start_copy(Copies::to_host, source, bytes, target);
  finish_copies(Copies::to_host);
}

void check_memory(double needed) {
  const auto available = static_cast<double>(device_memory_available());
  if (needed <= available) return;
  std::ostringstream text;
  text.precision(3);
  text << "this needs at least " << needed / 1e9 << " GB of memory, but " << available / 1e9
       << " GB are available";
  throw InputError(text.str());
}

void set_poisoned_allocations(bool poisoned) { poison_requested = poisoned; }

bool allocations_are_poisoned() { return poison_requested; }

}  // namespace kernos
