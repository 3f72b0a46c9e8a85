// Estimates how far a field still is from its steady state, from sketches of it at equal intervals.
// The intervals grow with the run, and have nothing to do with its reports.
#pragma once

#include "kernos/cases/simulation.hpp"

namespace kernos::run {

class SteadyTest {
 public:
  // A power of two, from a thirty-second to a sixteenth of the steps so far.
  static std::int64_t interval_at(std::int64_t step);

  bool wants_sketch_at(std::int64_t step) const {
    return step % interval_at(step) == 0 && !sketches_.contains(step);
  }
  void add(std::int64_t step, const Sketch& sketch);

  // Over the field's own variation; infinite while nothing can be said.
  double distance() const;

  cases::Json save() const;
  void restore(const cases::Json& saved);

 private:
  double distance_at(std::int64_t step, std::int64_t interval) const;

  std::optional<Sketch> first_;
  double most_variation_ = 0;                // so far
  std::map<std::int64_t, Sketch> sketches_;  // the latest ones, by step
};

// One for each field. The one that is furthest from steady counts.
class SteadyTests {
 public:
  bool wants_sketch_at(std::int64_t step) const { return tests_[0].wants_sketch_at(step); }
  void add(std::int64_t step, const std::vector<Sketch>& sketches);
  double distance() const;

  cases::Json save() const;
  void restore(const cases::Json& saved);

 private:
  std::vector<SteadyTest> tests_ = std::vector<SteadyTest>(1);
};

}  // namespace kernos::run
