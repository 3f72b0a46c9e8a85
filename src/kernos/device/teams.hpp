// Loops whose GPU threads work together.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {

using Team = Kokkos::TeamPolicy<Device>::member_type;

// Of a GPU.
inline int multiprocessors() {
#ifdef KOKKOS_ENABLE_CUDA
  return Device().cuda_device_prop().multiProcessorCount;
#else
  return 1;
#endif
}

// Calls body(team) on every thread of each team. A CPU's teams have one thread.
template <int Threads, int TeamsPerMultiprocessor = 0, class Body>
void for_each_team(const std::string& label, std::int64_t teams, int scratch_bytes,
                   const Body& body) {
  if (teams == 0) return;
  Kokkos::TeamPolicy<Device, Kokkos::LaunchBounds<Threads, TeamsPerMultiprocessor>> policy(
      static_cast<int>(teams), Threads);
  if (scratch_bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 16));
  Kokkos::parallel_for(label, detail::lightweight(policy), body);
}

template <class Value>
KERNOS_INLINE Value* take_scratch(const Team& team, int count) {
  auto* const scratch = static_cast<Value*>(team.team_shmem().get_shmem(count * sizeof(Value)));
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(scratch));
#endif
  return scratch;
}

// Makes all teams of one launch wait for each other, which is quicker than the next launch. They
// must be so few that the GPU runs them all at once.
class Lockstep {
 public:
  KERNOS_INLINE Lockstep(const Team& team, unsigned* arrivals, unsigned before)
      : team_(team), arrivals_(arrivals), awaited_(before) {}

  KERNOS_INLINE void wait() {
    team_.team_barrier();
    if (team_.league_size() == 1) return;
    awaited_ += team_.league_size();
    if (team_.team_rank() == 0) {
      arrive(arrivals_);
      while (static_cast<int>(arrived(arrivals_) - awaited_) < 0) {
      }
    }
    team_.team_barrier();
  }

 private:
  // Kokkos 3 has only full fences, which take half as long again.
  KERNOS_INLINE static void arrive(unsigned* arrivals) {
#ifdef __CUDA_ARCH__
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(arrivals) : "memory");
#else
    __atomic_fetch_add(arrivals, 1, __ATOMIC_RELEASE);
#endif
  }

  KERNOS_INLINE static unsigned arrived(const unsigned* arrivals) {
#ifdef __CUDA_ARCH__
    unsigned count = 0;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(arrivals) : "memory");
    return count;
#else
    return __atomic_load_n(arrivals, __ATOMIC_ACQUIRE);
#endif
  }

  const Team& team_;
  unsigned* arrivals_;
  unsigned awaited_;
};

}  // namespace kernos
