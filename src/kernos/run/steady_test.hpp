#pragma once

#include "kernos/cases/simulation.hpp"

namespace kernos::run {

// One quiet report may only straddle the turning point of an oscillation; two cannot.
struct SteadyTest {
  std::optional<Sketch> last;
  int quiet_reports = 0;

  void add(const Sketch& sketch, double tolerance) {
    quiet_reports = last && relative_change(*last, sketch) < tolerance ? quiet_reports + 1 : 0;
    last = sketch;
  }
  bool is_steady() const { return quiet_reports >= 2; }

  cases::Json save() const {
    return last ? cases::Json{{"sketch", *last}, {"quiet_reports", quiet_reports}} : cases::Json{};
  }
  void restore(const cases::Json& saved) {
    if (saved.is_null()) return;
    last = saved.at("sketch").get<Sketch>();
    // Steadiness is judged anew, in case the tolerance has changed.
    quiet_reports = std::min(saved.at("quiet_reports").get<int>(), 1);
  }
};

}  // namespace kernos::run
