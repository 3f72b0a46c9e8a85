// Starts Kokkos and describes the machine, for code that does not include Kokkos.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace kernos {

// Keeps Kokkos running, unless the program has started it itself. It must outlive every solver.
// Ranks on one node share out its GPUs and cores.
class Runtime {
 public:
  Runtime();
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  // For the thread that made it, after a sleep. It may have woken on a core to which another of the
  // threads is bound, and the two would take turns there for milliseconds.
  void return_to_own_core() const;

 private:
  bool is_owner_;
  bool has_bound_threads_ = false;
};

// Starts one for the rest of the program, unless Kokkos runs already: it cannot start twice.
std::shared_ptr<const Runtime> shared_runtime();

// Names a phase of the run for a Kokkos profiling tool, until it goes out of scope.
class ProfileRegion {
 public:
  explicit ProfileRegion(const char* name);
  ~ProfileRegion();
  ProfileRegion(const ProfileRegion&) = delete;
  ProfileRegion& operator=(const ProfileRegion&) = delete;

 private:
  bool is_open_;
};

std::string backend_name();
std::string kokkos_version();
bool backend_is_gpu();

// These need a Runtime.
std::string device_name();
std::int64_t device_memory_available();  // to this rank
std::int64_t device_memory_in_use();
void check_memory(double needed);  // throws an InputError unless that many bytes are available
void wait_for_device();

// Whether kernels can write there. On a CPU they always can.
bool is_on_device(const void* memory);
int device_number();  // CUDA's; 0 on a CPU

// Memory on the device for a program to keep, which may outlive the Runtime.
std::shared_ptr<void> lasting_memory(std::int64_t bytes);

// Collective. From then on, the ranks that share a GPU each count on their part of its memory.
void count_ranks_on_device();

// If the launcher has left a CPU run with half its node or less.
std::optional<std::string> idle_cores_warning();
// Each side may be on the host or the device. It waits for no kernel, and returns when the copy is
// done.
void copy_beside_kernels(const void* source, std::int64_t bytes, void* target);
// The same in two halves. Copies that go opposite ways may run at the same time.
enum class Copies { to_host, to_device };
void start_copy(Copies way, const void* source, std::int64_t bytes, void* target);
void finish_copies(Copies way);

// For tests: fills each new array with NaN, so that a value that no kernel wrote shows.
void set_poisoned_allocations(bool poisoned);
bool allocations_are_poisoned();

}  // namespace kernos
