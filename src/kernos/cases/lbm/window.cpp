#include "kernos/cases/lbm/window.hpp"

#include <fmt/format.h>

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, recent, blocks, block_size, count, peaks)

Window::Window(const deck::Deck& deck, const Problem& problem, const cases::Context& context)
    : problem_(problem), forces_(problem.bodies.names.size()), power_sums_(forces_.size()) {
  if (!problem.sampling) return;
  first_step_ = problem.sampling->first_step;
  // Shedding takes hundreds of steps. Sparser samples could show it at a false frequency.
  force_every_ = std::min<std::int64_t>(problem.sampling->every, 20);
  if (context.saved == nullptr) return;
  is_restored_ = !deck.differs_from(context.saved_deck, "average");
  if (is_restored_) {
    restore(context.saved->at("window"));
  } else {
    first_step_ = std::max(first_step_, context.first_step + 1);
  }
  const double opening = static_cast<double>(first_step_ - 1) * Units(problem.settings).time;
  if (first_step_ > problem.sampling->first_step + 1) {
    deck.warn(fmt::format(
        "{} lies before the restart that set [average], so the window opens only at t = {:g}",
        deck.quote("average.start"), opening));
  }
}

void Window::restore(const cases::Json& saved) {
  saved.at("count").get_to(count_);
  if (saved.contains("forces")) {
    saved.at("first_step").get_to(first_step_);
    saved.at("force_every").get_to(force_every_);
    nlohmann::json(saved.at("forces")).get_to(forces_);
    power_sums_ = saved.value("power_sums", power_sums_);
    return;
  }
  // Format 1 has every sample, at the rhythm of the fields.
  if (count_ > 0) force_every_ = problem_.sampling.value().every;
  for (std::size_t body = 0; body < forces_.size(); ++body) {
    for (const double drag : saved.at("drag").at(body)) forces_[body][0].add(drag);
    for (const double lift : saved.at("lift").at(body)) forces_[body][1].add(lift);
  }
}

cases::Json Window::save() const {
  return {{"count", count_},
          {"first_step", first_step_},
          {"force_every", force_every_},
          {"forces", nlohmann::json(forces_)},
          {"power_sums", power_sums_}};
}

void Window::advance(Solver& solver, std::int64_t steps,
                     const std::function<void(std::int64_t)>& take_steps,
                     const std::function<void()>& on_sample) {
  const std::int64_t end = solver.step() + steps;
  for (const auto& sampling = problem_.sampling; sampling;) {
    const std::int64_t for_fields = first_step_ + count_ * sampling->every;
    const std::int64_t for_forces =
        forces_.empty() ? end + 1 : first_step_ + forces_[0][0].count * force_every_;
    const std::int64_t next = std::min(for_fields, for_forces);
    if (next > end) break;
    take_steps(next - solver.step());
    if (next == for_fields) {
      ++count_;
      if (problem_.settings.averages_fields) solver.add_to_averages(count_);
      on_sample();
    }
    if (next != for_forces) continue;
    const std::vector<Load> loads = solver.loads();
    for (std::size_t body = 0; body < loads.size(); ++body) {
      forces_[body][0].add(dot(loads[body].force, problem_.reference.drag));
      forces_[body][1].add(dot(loads[body].force, problem_.reference.lift));
    }
    for (const BodyMotion& motion : solver.motions()) power_sums_[motion.body] += motion.power;
  }
  take_steps(end - solver.step());
}

std::array<Oscillation, 2> Window::drag_and_lift(std::size_t body) const {
  const auto& [drag, lift] = forces_[body];
  // A ripple of a thousandth of the drag is leftover sound, not shedding.
  const double noise = 1e-3 * std::abs(drag.recent.back());
  return {drag.analysis(noise), lift.analysis(noise)};
}

void Window::add_results(cases::Json& results) const {
  if (!problem_.sampling) return;
  results["average_samples"] = count_;
  const Reference& reference = problem_.reference;
  const double interval = static_cast<double>(force_every_) * Units(problem_.settings).time;
  for (std::size_t body = 0; count_ > 0 && body < forces_.size(); ++body) {
    cases::Json& entry = results["bodies"][problem_.bodies.names[body]];
    const auto [drag, lift] = drag_and_lift(body);
    for (const auto& [name, swing] : {std::pair(reference.force ? "cd" : "drag", drag),
                                      {reference.force ? "cl" : "lift", lift}}) {
      const double scale = reference.force.value_or(1);
      entry[name + std::string("_mean")] = swing.mean / scale;
      entry[name + std::string("_min")] = swing.min / scale;
      entry[name + std::string("_max")] = swing.max / scale;
    }
    if (problem_.settings.bodies[body].motion)
      entry["power_mean"] = power_sums_[body] / static_cast<double>(forces_[body][0].count);
    entry["frequency"] = entry["strouhal"] = nullptr;
    // A moving body's lift has a ripple from the cells that it crosses.
    if (!lift.period || (*lift.period < 6 && problem_.settings.bodies[body].motion)) continue;
    const double frequency = 1 / (*lift.period * interval);
    entry["frequency"] = frequency;
    if (reference.velocity) entry["strouhal"] = frequency * reference.length / *reference.velocity;
  }
}

void Window::add_warnings(cases::Report& report) const {
  for (std::size_t body = 0; count_ > 0 && body < forces_.size(); ++body) {
    const std::optional<double> period = drag_and_lift(body)[1].period;
    if (!period || *period >= 6 || problem_.settings.bodies[body].motion) continue;
    report.warnings.emplace(
        "samples", fmt::format("the lift on '{}' has only {:.2g} samples a period, too few to "
                               "trust its Strouhal number and "
                               "its peaks; {}",
                               problem_.bodies.names[body], *period,
                               force_every_ > 1 ? "lower average.every"
                                                : "it is sound on the lattice, and no shedding"));
  }
}

}  // namespace kernos::lbm
