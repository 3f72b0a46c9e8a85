#include "kernos/cases/lbm/window.hpp"

#include "kernos/lbm/readout/oscillation.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {

Window::Window(const Problem& problem, const cases::Json* saved)
    : problem_(problem), drag_(problem.bodies.names.size()), lift_(drag_) {
  if (saved == nullptr) return;
  saved->at("count").get_to(count_);
  saved->at("drag").get_to(drag_);
  saved->at("lift").get_to(lift_);
}

void Window::advance(Solver& solver, std::int64_t steps) {
  const std::int64_t end = solver.step() + steps;
  for (const auto& sampling = problem_.sampling; sampling;) {
    const std::int64_t next = sampling->first_step + count_ * sampling->every;
    if (next > end) break;
    solver.advance(next - solver.step());
    ++count_;
    if (problem_.settings.averages_fields) solver.add_to_averages(count_);
    const std::vector<Load> loads = solver.loads();
    for (std::size_t body = 0; body < loads.size(); ++body) {
      drag_[body].push_back(dot(loads[body].force, problem_.reference.drag));
      lift_[body].push_back(dot(loads[body].force, problem_.reference.lift));
    }
  }
  solver.advance(end - solver.step());
}

void Window::add_results(cases::Json& results) const {
  if (!problem_.sampling) return;
  results["average_samples"] = count_;
  const Reference& reference = problem_.reference;
  const double interval =
      static_cast<double>(problem_.sampling->every) * Units(problem_.settings).time;
  for (std::size_t body = 0; count_ > 0 && body < drag_.size(); ++body) {
    cases::Json& entry = results["bodies"][problem_.bodies.names[body]];
    // A ripple of a thousandth of the drag is leftover sound, not shedding.
    const double noise = 1e-3 * std::abs(drag_[body].back());
    const Oscillation lift = analyse(lift_[body], noise);
    const Oscillation drag = analyse(drag_[body], noise);
    for (const auto& [name, swing] : {std::pair(reference.force ? "cd" : "drag", drag),
                                      {reference.force ? "cl" : "lift", lift}}) {
      const double scale = reference.force.value_or(1);
      entry[name + std::string("_mean")] = swing.mean / scale;
      entry[name + std::string("_min")] = swing.min / scale;
      entry[name + std::string("_max")] = swing.max / scale;
    }
    entry["frequency"] = entry["strouhal"] = nullptr;
    if (!lift.period) continue;
    const double frequency = 1 / (*lift.period * interval);
    entry["frequency"] = frequency;
    if (reference.velocity) entry["strouhal"] = frequency * reference.length / *reference.velocity;
  }
}

}  // namespace kernos::lbm
