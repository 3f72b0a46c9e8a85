// The time loop: step, report, snapshot, checkpoint, stop.
#pragma once

#include "kernos/run/recorder.hpp"
#include "kernos/run/stop_requests.hpp"

namespace kernos::run {

// In steps; 0 is never.
struct Rhythm {
  std::int64_t report_every = 0;
  std::int64_t snapshot_every = 0;
  std::int64_t checkpoint_every = 0;
  bool final_snapshot = false;
};

enum class Ending { finished, stopped };

// Throws if the run diverges, once the summary says so.
Ending run_loop(Simulation& simulation, const Plan& plan, Rhythm rhythm,
                const std::optional<Restart>& restart, Recorder& recorder, Console& console,
                StopRequests& stop_requests);

}  // namespace kernos::run
