// How a formula goes in time, with every pulse and jump found, however short.
#pragma once

#include "kernos/core/interval.hpp"

namespace kernos {

using Region = std::array<Interval, 3>;

// The formula's greatest or least value in a region, which may be one point.
class TimeCourse {
 public:
  // Over the times up to `end`, or over as many periods as tell what the rest are like. Values are
  // measured from `rest`.
  TimeCourse(Formula formula, const Region& region, bool is_greatest, double rest, double end);

  double range() const { return range_; }

  // The integral of its size over the sum of its changes: about the length of a pulse.
  double time_scale() const;

  // Of its integral, if it is known only at the multiples of `dt`, over the integral of its size.
  // An explicit step takes the value at its start; otherwise the mean of both ends counts.
  double sampling_error(double dt, bool is_explicit) const;

  // From then on it stays within that share of its range from its last value.
  double settles_at(double share) const;

 private:
  // It is nearly straight from `start` to the next piece's.
  struct Piece {
    double start;
    double value;       // there
    double swing = -1;  // a bound on its change; negative until it is found
  };

  double at(double time) const;
  double swing_between(const Piece& piece, const Piece& next) const;
  bool refine();
  void measure();

  Formula formula_;
  Region region_;
  bool is_greatest_;
  double rest_;
  double end_;
  std::vector<Piece> pieces_;  // the last one only ends the one before
  double range_ = 0, area_ = 0;
};

// Those of the whole region and of some points in it that matter. None if the formula has no t.
std::vector<TimeCourse> time_courses(const Formula& formula, const Region& region, double rest,
                                     double end);

}  // namespace kernos
