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
  // Kokkos and CUDA add some scratch of their own.
  if constexpr (TeamsPerMultiprocessor > 0) {
    leave_room_for_cache<Body, decltype(detail::lightweight(policy))>(
        TeamsPerMultiprocessor * (scratch_bytes + 8 * Threads + 1100));
  }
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

// Counts up for other teams, who then see all that this one wrote before its last barrier. Kokkos 3
// has only full fences, which take half as long again.
KERNOS_INLINE void arrive(unsigned* arrivals, unsigned count) {
#ifdef __CUDA_ARCH__
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" : : "l"(arrivals), "r"(count) : "memory");
#else
  __atomic_fetch_add(arrivals, count, __ATOMIC_RELEASE);
#endif
}

KERNOS_INLINE unsigned arrived(const unsigned* arrivals) {
#ifdef __CUDA_ARCH__
  unsigned count = 0;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(arrivals) : "memory");
  return count;
#else
  return __atomic_load_n(arrivals, __ATOMIC_ACQUIRE);
#endif
}

// The count may wrap around.
KERNOS_INLINE void await(const unsigned* arrivals, unsigned count) {
  while (static_cast<int>(arrived(arrivals) - count) < 0) {
  }
}

// What the teams of one launch count together. It must start as zeros.
struct Attendance {
  unsigned signed_in;
  unsigned admitted;
  unsigned arrivals;
};

// Makes the teams of one launch wait for each other, which is quicker than the next launch.
class Lockstep {
 public:
  // For teams that are known to run all at once.
  KERNOS_INLINE Lockstep(const Team& team, unsigned* arrivals, unsigned before)
      : team_(team), arrivals_(arrivals), awaited_(before) {}

  // A GPU that is shared or partitioned may start a team only when another has ended, and to wait
  // for that one would hang. So only those that sign in promptly take part, and share all the work
  // (occupancy discovery; Sorensen and others, 2016).
  KERNOS_INLINE Lockstep(const Team& team, Attendance* attendance)
      : Lockstep(team, &attendance->arrivals, 0) {
    if (team.team_rank() == 0) sign_in(*attendance);
    team.team_broadcast(index_, 0);
    team.team_broadcast(count_, 0);
  }

  KERNOS_INLINE bool takes_part() const { return index_ < count_; }
  KERNOS_INLINE int index() const { return static_cast<int>(index_); }
  KERNOS_INLINE int count() const { return static_cast<int>(count_); }

  KERNOS_INLINE void wait() {
    team_.team_barrier();
    if (count_ == 1) return;
    awaited_ += count_;
    if (team_.team_rank() == 0) {
      arrive(arrivals_, 1);
      await(arrivals_, awaited_);
    }
    team_.team_barrier();
  }

 private:
  // The first team waits a little for the others, and then says how many it has seen.
  KERNOS_INLINE void sign_in(Attendance& attendance) {
    constexpr int patience = 1000;
    index_ = Kokkos::atomic_fetch_add(&attendance.signed_in, 1U);
    if (index_ == 0) {
      unsigned seen = 1;
      for (int k = 0; k < patience && seen < count_; ++k) seen = arrived(&attendance.signed_in);
      arrive(&attendance.admitted, seen);
    }
    while ((count_ = arrived(&attendance.admitted)) == 0) {
    }
  }

  const Team& team_;
  unsigned* arrivals_;
  unsigned awaited_;
  unsigned index_ = team_.league_rank();
  unsigned count_ = team_.league_size();
};

}  // namespace kernos
