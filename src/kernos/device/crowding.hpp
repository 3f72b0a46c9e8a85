// A parallel loop ends with its last thread. If another program has taken that thread's core, that
// is milliseconds later, and one thread alone would have finished a short loop long before.
#pragma once

#include <algorithm>

namespace kernos {

// All times are in seconds.
class Crowding {
 public:
  // About a time slice of the system's scheduler.
  static constexpr double short_loop = 4e-3;

  // After a loop that ran from `start` to `end`, in which all threads together were `busy`.
  void record(double start, double end, double busy) {
    // Any machine stalls now and then. A fifth of the time is forgiven.
    lost_ = std::max(lost_ - (end - last_end_) / 5, 0.0);
    last_end_ = end;
    const double stall = end - start - busy;
    if (stall > short_loop / 8) lost_ += std::min(stall, short_loop);
    if (lost_ > 2 * short_loop) crowded_until_ = end + 0.5;
  }

  bool is_crowded(double now) const { return now < crowded_until_; }

 private:
  double lost_ = 0;
  double last_end_ = 0;
  double crowded_until_ = 0;
};

}  // namespace kernos
