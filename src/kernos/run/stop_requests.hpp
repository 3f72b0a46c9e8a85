// The ways to end a run early, with a checkpoint: a signal, a file, or the clock.
#pragma once

#include <optional>

#include "kernos/formats/files.hpp"
#include "kernos/run/stopwatch.hpp"

namespace kernos::run {

class StopRequests {
 public:
  // From now on Ctrl-C, SIGTERM and SIGUSR1 only ask the run to stop. The wall time is in seconds.
  StopRequests(io::Path stop_file, const Stopwatch& since_start, std::optional<double> wall_time);

  // Such as "on a signal", if any rank was asked. Takes the stop file away, so that a restart can
  // go on.
  std::optional<std::string> reason();

 private:
  bool takes_stop_file();

  io::Path stop_file_;
  Stopwatch since_start_;
  std::optional<double> wall_time_;
  double next_look_ = 0;
};

}  // namespace kernos::run
