#pragma once

#include <cstdint>
#include <functional>

namespace kernos {

// How far a call has come.
struct Progress {
  std::int64_t done = 0;
  std::int64_t total = 0;
  std::int64_t iteration = 0;  // within a steady solve
};

// Is asked between pieces of work, mostly several times a second, whether to go on.
using Watcher = std::function<bool(const Progress&)>;

}  // namespace kernos
