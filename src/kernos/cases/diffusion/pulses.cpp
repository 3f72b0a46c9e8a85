#include "kernos/cases/diffusion/pulses.hpp"

#include <fmt/format.h>

namespace kernos::diffusion {
namespace {

// A level counts from the field's start, so that an offset hides no pulse.
std::vector<TimeCourse> courses_of(const GivenFormula& given, const Settings& settings,
                                   double end) {
  if (given.path.ends_with(".initial")) return {};
  Vector3 middle{};
  for (int axis = 0; axis < 3; ++axis)
    middle[axis] = (given.region[axis].low + given.region[axis].high) / 2;
  const double start = (settings.initial_field ? given.formula : settings.initial_value)(middle, 0);
  return time_courses(given.formula, given.region,
                      given.is_level && std::isfinite(start) ? start : 0, end);
}

bool is_explicit(const Settings& settings) { return settings.method == Method::explicit_steps; }

}  // namespace

void shorten_step_for_pulses(const deck::Deck& deck, Problem& problem) {
  Settings& settings = problem.settings;
  const double end = problem.duration.end.value_or(0);
  // A count of steps that ends the run would then end it at another time.
  if (static_cast<double>(problem.duration.step_count(deck, settings.dt)) * settings.dt <
      end * (1 - 1e-9))
    return;
  std::vector<std::pair<std::string, TimeCourse>> courses;
  for (const GivenFormula& given : problem.formulas) {
    for (const TimeCourse& course : courses_of(given, settings, end))
      courses.emplace_back(given.path, course);
  }
  const double first = std::round(end / settings.dt);
  const double most =
      std::min(std::max(1e3 * first, 1e6),
               static_cast<double>(problem.duration.steps.value_or(1'000'000'000'000)));
  std::string follows;
  for (double steps = first; steps <= most && !courses.empty(); steps = std::ceil(1.03 * steps)) {
    const double dt = end / steps;
    auto missed = std::ranges::find_if(
        courses, [&](const auto& entry) { return dt > entry.second.time_scale() / 4; });
    if (missed == courses.end()) {
      missed = std::ranges::find_if(courses, [&](const auto& entry) {
        return entry.second.sampling_error(dt, is_explicit(settings)) > 0.005;
      });
    }
    if (missed != courses.end()) {
      follows = missed->first;
      continue;
    }
    settings.dt = dt;
    problem.step_follows = follows;
    return;
  }
}

void warn_of_missed_pulses(const deck::Deck& deck, Problem& problem) {
  const Settings& settings = problem.settings;
  for (const GivenFormula& given : problem.formulas) {
    for (const TimeCourse& course :
         courses_of(given, settings, static_cast<double>(problem.steps) * settings.dt)) {
      // What takes a good part of the run is no pulse, however few the steps.
      const double end = static_cast<double>(problem.steps) * settings.dt;
      if (course.time_scale() > std::min(50 * settings.dt, end / 8)) continue;
      if (settings.dt < 2.5 * course.time_scale() &&
          course.sampling_error(settings.dt, is_explicit(settings)) < 0.02)
        continue;
      problem.warnings.push_back(fmt::format(
          "{} changes within about {:.2g}, which steps of {:.3g} do not follow; set time.dt to "
          "{:.2g} or less",
          deck.quote(given.path), course.time_scale(), settings.dt, course.time_scale() / 100));
      break;
    }
  }
}

}  // namespace kernos::diffusion
