#pragma once

namespace kernos::run {

// From now on Ctrl-C and SIGTERM only ask the run to stop.
void catch_stop_signals();

bool stop_was_requested();

}  // namespace kernos::run
