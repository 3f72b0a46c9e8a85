#include "kernos/run/stop_requests.hpp"

#include <atomic>
#include <csignal>

#include "kernos/ranks/ranks.hpp"

namespace kernos::run {
namespace {
std::atomic<bool> is_signalled = false;
}

void heed_signals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { is_signalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
  // One step may be a long solve, so a second Ctrl-C ends the run at once.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  // Ctrl-C also ends the reader of "| tee", and the next line must not end the run unsaved.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
}

StopRequests::StopRequests(std::optional<io::Path> stop_file, const Stopwatch& since_start,
                           std::optional<double> wall_time)
    : stop_file_(std::move(stop_file)), since_start_(since_start), wall_time_(wall_time) {}

bool StopRequests::takes_stop_file() {
  // A cluster's file system is shared, so one rank asks it, and only now and then.
  const double now = since_start_.seconds();
  if (!stop_file_ || !ranks::is_first() || now < next_look_) return false;
  next_look_ = now + 0.5;
  std::error_code missing_is_no_request;
  return std::filesystem::remove(*stop_file_, missing_is_no_request);
}

std::optional<std::string> StopRequests::reason() {
  const bool is_late = wall_time_ && since_start_.seconds() >= *wall_time_;
  std::array<double, 3> requests{is_signalled.exchange(false) ? 1.0 : 0, is_late ? 1.0 : 0,
                                 takes_stop_file() ? 1.0 : 0};
  ranks::maximum(requests);
  if (requests[0] > 0) return "on a signal";
  if (requests[1] > 0) return "at output.wall_time";
  if (requests[2] > 0) return "on finding " + stop_file_.value_or("").string();
  return std::nullopt;
}

}  // namespace kernos::run
