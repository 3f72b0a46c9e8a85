#include "kernos/core/time_course.hpp"

namespace kernos {

TimeCourse::TimeCourse(Formula formula, const Region& region, bool is_greatest, double rest,
                       double end)
    : formula_(std::move(formula)),
      region_(region),
      is_greatest_(is_greatest),
      rest_(rest),
      end_(end) {
  constexpr int first_pieces = 61;
  constexpr std::size_t most_pieces = 30'000;
  for (int attempt = 0; attempt < 8; ++attempt, end /= 16) {
    pieces_.clear();
    for (int k = 0; k <= first_pieces; ++k)
      pieces_.push_back({end * k / first_pieces, at(end * k / first_pieces)});
    while (pieces_.size() < most_pieces && refine()) {
    }
    measure();
    if (pieces_.size() < most_pieces) return;
  }
}

// A value that is not finite, as of 1 / t at the start, tells nothing.
double TimeCourse::at(double time) const {
  const Interval bounds = bounds_of(formula_, {region_[0], region_[1], region_[2], {time, time}});
  const double value = (is_greatest_ ? bounds.high : bounds.low) - rest_;
  return std::isfinite(value) ? value : 0;
}

double TimeCourse::swing_between(const Piece& piece, const Piece& next) const {
  const Interval bounds =
      bounds_of(formula_, {region_[0], region_[1], region_[2], {piece.start, next.start}});
  const bool is_point =
      std::ranges::all_of(region_, [](Interval side) { return side.low == side.high; });
  if (is_point) return bounds.high - bounds.low;
  return is_greatest_ ? bounds.high - rest_ - std::min(piece.value, next.value)
                      : std::max(piece.value, next.value) - (bounds.low - rest_);
}

void TimeCourse::measure() {
  const auto [least, greatest] = std::ranges::minmax(pieces_, {}, &Piece::value);
  range_ = greatest.value - least.value;
  area_ = 0;
  for (std::size_t k = 1; k < pieces_.size(); ++k) {
    area_ += (pieces_[k].start - pieces_[k - 1].start) *
             (std::abs(pieces_[k].value) + std::abs(pieces_[k - 1].value)) / 2;
  }
}

// Halves each piece in which much may happen. Returns whether there was one.
bool TimeCourse::refine() {
  measure();
  std::vector<Piece> finer;
  for (std::size_t k = 0; k + 1 < pieces_.size(); ++k) {
    Piece piece = pieces_[k];
    const double length = pieces_[k + 1].start - piece.start;
    if (piece.swing < 0) piece.swing = std::max(swing_between(piece, pieces_[k + 1]), 0.0);
    const bool splits = length > 1e-13 * pieces_.back().start &&
                        (piece.swing > range_ / 50 || piece.swing * length > area_ / 1000);
    finer.push_back({piece.start, piece.value, splits ? -1 : piece.swing});
    if (splits) finer.push_back({piece.start + length / 2, at(piece.start + length / 2)});
  }
  finer.push_back(pieces_.back());
  pieces_.swap(finer);
  return pieces_.size() > finer.size();
}

double TimeCourse::time_scale() const {
  double changes = 0;
  for (std::size_t k = 1; k < pieces_.size(); ++k)
    changes += std::abs(pieces_[k].value - pieces_[k - 1].value);
  return area_ / changes;
}

double TimeCourse::sampling_error(double dt, bool is_explicit) const {
  // Whole steps only, since what falls at the end of a run has no time to matter.
  const double steps = std::max(std::floor(pieces_.back().start / dt * (1 + 1e-12)), 1.0);
  const double end = steps * dt;
  double error = dt * (at(end) - (is_explicit ? 0 : at(0))) / 2;
  for (std::size_t k = 0; k + 1 < pieces_.size() && pieces_[k].start < end; ++k) {
    const double from = pieces_[k].start;
    const double to = std::min(pieces_[k + 1].start, end);
    const double first = std::ceil(from / dt);
    const double count = (to == end ? steps : std::ceil(to / dt)) - first;
    if (count > 0) error += count * dt * at((first + (count - 1) / 2) * dt);
    error -= (to - from) * at((from + to) / 2);
  }
  return std::abs(error) / area_;
}

double TimeCourse::settles_at(double share) const {
  if (pieces_.back().start < end_ / 2) return end_;
  const auto differs = [&](const Piece& piece) {
    return std::abs(piece.value - pieces_.back().value) > share * range_;
  };
  const auto last = std::find_if(pieces_.rbegin(), pieces_.rend(), differs);
  return last == pieces_.rend() ? 0 : std::prev(last)->start;
}

std::vector<TimeCourse> time_courses(const Formula& formula, const Region& region, double rest,
                                     double end) {
  std::vector<TimeCourse> courses;
  if (!formula.varies_in_time() || !(end > 0)) return courses;
  Box points{{}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (formula.varies_along(axis) && region[axis].high > region[axis].low) points.high[axis] = 2;
  }
  // A spot that no point lies in shows in the whole region's extremes; one that moves, at points.
  for (const bool is_greatest : {false, true}) {
    if (points.size() > 1) courses.emplace_back(formula, region, is_greatest, rest, end);
  }
  visit_cells(points, [&](const Index3& index) {
    Region point;
    for (int axis = 0; axis < 3; ++axis) {
      point[axis].low = point[axis].high =
          std::lerp(region[axis].low, region[axis].high, index[axis] == 0 ? 0.5 : 0.19);
    }
    courses.emplace_back(formula, point, true, rest, end);
  });
  const double widest = std::ranges::max_element(courses, {}, &TimeCourse::range)->range();
  std::erase_if(courses, [&](const TimeCourse& course) { return course.range() <= 0.05 * widest; });
  return courses;
}

}  // namespace kernos
