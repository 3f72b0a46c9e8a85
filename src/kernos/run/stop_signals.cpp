#include "kernos/run/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace kernos::run {
namespace {
std::atomic<bool> requested = false;
}

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { requested = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Ctrl-C also ends the reader of "| tee", and the next line must not end the run unsaved.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
}

bool stop_was_requested() { return requested; }

}  // namespace kernos::run
