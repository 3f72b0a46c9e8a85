#include "kernos/cases/diffusion/laws.hpp"

#include <fmt/format.h>

#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

using cases::ValueRange;

ValueRange both(ValueRange a, ValueRange b) {
  return {std::min(a.least, b.least), std::max(a.greatest, b.greatest)};
}

ValueRange range_of_start(const deck::Deck& deck, const Problem& problem) {
  const Settings& settings = problem.settings;
  if (!settings.initial_field)
    return cases::value_range(deck, problem.paths.initial, settings.initial_value, settings.grid,
                              {}, 0,
                              [&](const Index3& cell) { return settings.medium.label(cell) == 0; });
  const auto [least, greatest] = std::ranges::minmax(settings.initial_field->values);
  return {ranks::minimum_of(least), ranks::maximum_of(greatest)};
}

// Of the values above 0 that a law takes over the domain and the range.
ValueRange range_of_law(const Formula& law, const Grid& grid, ValueRange values) {
  ValueRange found{HUGE_VAL, 0};
  visit_cells({{}, {5, 5, 5}}, [&](const Index3& sample) {
    Vector3 at{};
    for (int axis = 0; axis < grid.dimensions; ++axis)
      at[axis] = grid.origin[axis] + grid.length(axis) * static_cast<double>(sample[axis]) / 4;
    for (int k = 0; k <= 64; ++k) {
      const double value = law(at, 0, std::lerp(values.least, values.greatest, k / 64.0));
      if (value > 0 && std::isfinite(value)) found = both(found, {value, value});
    }
  });
  return found;
}

}  // namespace

NamedValues named_values(const deck::Deck& deck, const Problem& problem) {
  const Settings& settings = problem.settings;
  ValueRange levels{HUGE_VAL, -HUGE_VAL};
  const ValueRange background = range_of_start(deck, problem);
  ValueRange start = background;
  for (const GivenFormula& given : problem.formulas) {
    const bool is_start = given.path.ends_with(".initial");
    if (!given.is_level && !is_start) continue;
    const ValueRange range =
        cases::value_range(deck, given.path, given.formula, settings.grid, given.face,
                           problem.duration.end.value_or(0), [&](const Index3& cell) {
                             return given.face || settings.medium.label(cell) == given.label;
                           });
    (is_start ? start : levels) = both(is_start ? start : levels, range);
  }
  return {background, start, levels};
}

void settle_laws(const deck::Deck& deck, Problem& problem, bool has_start) {
  Settings& settings = problem.settings;
  if (!settings.has_laws()) return;
  const NamedValues named = named_values(deck, problem);
  const ValueRange levels = named.levels;
  ValueRange start = named.start;
  // A law in kelvin has no meaning at 0.
  if (!has_start && !settings.is_transient() && levels.least <= levels.greatest) {
    start.least = start.greatest = (levels.least + levels.greatest) / 2;
    settings.initial_value = start.least;
  }
  const double typical = settings.medium.typical_value =
      start.least <= start.greatest ? start.greatest : 0;
  const ValueRange values = both(both(start, levels), {typical, typical});
  for (Material& own : settings.medium.materials) {
    for (int axis = 0; axis < 3 && own.conductivity_law; ++axis)
      own.conductivity[axis] =
          range_of_law((*own.conductivity_law)[axis], settings.grid, values).greatest;
    if (own.capacity_law)
      own.capacity = std::min(range_of_law(*own.capacity_law, settings.grid, values).least, 1e100);
  }
  for (GivenFormula& given : problem.formulas)
    given.formula = given.formula.with_value({Operation::constant, typical});
}

std::string describe(const BrokenLaw& broken, const deck::Deck& deck, const Problem& problem) {
  using Kind = BrokenLaw::Kind;
  if (broken.kind == Kind::value) {
    return fmt::format("the value in '{}' is no longer finite; check the deck's expressions",
                       problem.name_of(broken.label));
  }
  const std::array wanted{"finite and 0 or more", "finite and above 0", "finite"};
  const auto kind = static_cast<std::size_t>(broken.kind);
  return fmt::format(
      "{} is not {} at u = {:.6g}, which '{}' reaches; check {} and the units, or "
      "bound the formula with min and max",
      deck.quote(problem.law_paths[broken.label][kind]), wanted.at(kind), broken.value,
      problem.name_of(broken.label), problem.paths.initial);
}

std::string describe(const NotSettled& failure, const Problem& problem, std::int64_t step) {
  std::string advice = problem.settings.is_transient()
                           ? "shorten time.dt or widen a melting range"
                           : "start nearer the answer with initial.value";
  if (problem.settings.medium.has_source_laws())
    advice += "; a source that rises with the value may run away, and then there is no solution";
  return fmt::format(
      "the nonlinear solve of step {} did not converge: after {} rounds the value still changes by "
      "{:.2g}; {}",
      step, failure.rounds, failure.change, advice);
}

}  // namespace kernos::diffusion
