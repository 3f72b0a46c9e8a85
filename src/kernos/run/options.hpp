#pragma once

#include <filesystem>
#include <optional>

#include "kernos/core/progress.hpp"

namespace kernos {

enum class Printing { nothing, warnings, everything };

// What a run may use besides the memory. By default that is nothing.
struct RunOptions {
  // For the results. An empty path stands for the deck's output.dir, or else results/<deck's name>.
  std::optional<std::filesystem::path> folder{};
  bool force = false;  // replace the results of an earlier run
  // The checkpoint to go on from. An empty path stands for the folder's newest.
  std::optional<std::filesystem::path> restart{};
  Printing printing = Printing::nothing;
  // From the first step to the program's end, Ctrl-C, SIGTERM and SIGUSR1 only stop a run.
  bool heeds_signals = false;
  // Running only checks. That leaves the folder alone, and works where the GPU is not.
  bool is_dry_run = false;
  // Sees the steps go by. When it says no, step() and run() return early, and can be called again.
  Watcher watcher{};
};

}  // namespace kernos
