// The ways to end a run early, with a checkpoint: a signal, a file, or the clock.
#pragma once

#include <optional>

#include "kernos/core/stopwatch.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::run {

// From now on Ctrl-C, SIGTERM and SIGUSR1 only ask a run to stop.
void heed_signals();

class StopRequests {
 public:
  // The wall time is in seconds.
  StopRequests(std::optional<io::Path> stop_file, const Stopwatch& since_start,
               std::optional<double> wall_time);

  // Such as "on a signal", if any rank was asked. Takes the stop file away, so that a restart can
  // go on.
  std::optional<std::string> reason();

 private:
  bool takes_stop_file();

  std::optional<io::Path> stop_file_;
  Stopwatch since_start_;
  std::optional<double> wall_time_;
  double next_look_ = 0;
};

}  // namespace kernos::run
