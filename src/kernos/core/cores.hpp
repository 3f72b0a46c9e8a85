// The processors that this process may run on.
#pragma once

#include <sched.h>

namespace kernos {

inline cpu_set_t allowed_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  return cores;
}

inline int usable_cores() {
  const cpu_set_t cores = allowed_cores();
  return CPU_COUNT(&cores) > 0 ? CPU_COUNT(&cores) : 1;
}

// The number of the n-th of those cores, or -1.
inline int nth_core(const cpu_set_t& cores, int n) {
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores) != 0 && n-- == 0) return core;
  }
  return -1;
}

// Keeps the calling thread there.
inline void bind_thread(const cpu_set_t& cores, int n) {
  const int core = nth_core(cores, n);
  if (core < 0) return;
  cpu_set_t one{};
  CPU_SET(core, &one);
  sched_setaffinity(0, sizeof(one), &one);
}

}  // namespace kernos
