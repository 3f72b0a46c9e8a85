#include "kernos/run/stop_requests.hpp"

#include <atomic>
#include <csignal>

namespace kernos::run {
namespace {
std::atomic<bool> is_signalled = false;
}

StopRequests::StopRequests(io::Path stop_file, const Stopwatch& since_start,
                           std::optional<double> wall_time)
    : stop_file_(std::move(stop_file)), since_start_(since_start), wall_time_(wall_time) {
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

std::optional<std::string> StopRequests::reason() {
  if (is_signalled) return "on a signal";
  const double now = since_start_.seconds();
  if (wall_time_ && now >= *wall_time_) return "at output.wall_time";
  // A cluster's file system is shared, so it is asked only now and then.
  if (now < next_look_) return std::nullopt;
  next_look_ = now + 0.5;
  std::error_code missing_is_no_request;
  if (!std::filesystem::remove(stop_file_, missing_is_no_request)) return std::nullopt;
  return "on finding " + stop_file_.string();
}

}  // namespace kernos::run
