// Many steps in one launch, for a grid so small that launching takes longer than stepping.
#pragma once

#include "kernos/device/teams.hpp"
#include "kernos/lbm/boundaries/bodies.hpp"
#include "kernos/lbm/steps/step.hpp"

namespace kernos::lbm {

template <class Lattice, class Real, class Rule, int Threads = 256>
struct SmallSteps {
  StepKernel<Lattice, Real, Rule, Width::full, Phase::even, true> even;
  StepKernel<Lattice, Real, Rule, Width::full, Phase::odd, true> odd;
  BounceBack<Lattice, Real> bounce_back;
  unsigned* arrivals;
  unsigned arrived = 0;
  Phase first_phase = Phase::even;
  int steps = 0;

  // A thread for each cell, and no more teams than a GPU has multiprocessors.
  static bool suits(const Grid& grid) {
    return grid.owned == grid.domain() &&
           grid.owned.size() <= std::int64_t{Threads} * multiprocessors();
  }

  void run(Phase phase, int count) {
    static const std::string label = "kernos::lbm::small_steps";
    const Extents cells = even.populations.layout().extents();
    const int teams = divide_up(cells[0] * cells[1] * cells[2], Threads);
    first_phase = phase;
    steps = count;
    for_each_team<Threads>(label, teams, 0, *this);
    arrived += static_cast<unsigned>(teams * count * (bounce_back.count > 0 ? 2 : 1));
  }

  KERNOS_INLINE void operator()(const Team& team) const {
    const Extents cells = even.populations.layout().extents();
    const int thread = team.league_rank() * Threads + team.team_rank();
    const int x = thread % cells[0];
    const int y = thread / cells[0] % cells[1];
    const int z = thread / cells[0] / cells[1];
    Lockstep all(team, arrivals, arrived);
    Phase phase = first_phase;
    for (int step = 0; step < steps; ++step, phase = after(phase)) {
      if (z < cells[2]) {
        phase == Phase::even ? even.update(even.row(y, z), x, Anywhere{})
                             : odd.update(odd.row(y, z), x, Anywhere{});
      }
      all.wait();
      if (bounce_back.count == 0) continue;
      for (std::int64_t k = thread; k < bounce_back.count; k += team.league_size() * Threads)
        bounce_back(k, phase);
      all.wait();
    }
  }
};

// Empty unless the grid is small enough.
template <class Lattice, class Real, class Rule>
Stepper::Many small_steps(const Settings& settings, const FlowView<Lattice, Real>& flow,
                          const BounceBack<Lattice, Real>& bounce_back, const Rule& rule) {
  using Steps = SmallSteps<Lattice, Real, Rule>;
  if (!Steps::suits(settings.grid) || settings.precision == Precision::float16) return {};
  const Array<unsigned> arrivals = allocate_zeros<unsigned>("kernos::lbm::arrivals", 1);
  Steps steps{{flow.populations, rule, flow.faces},
              {flow.populations, rule, flow.faces},
              bounce_back,
              arrivals.data()};
  return [arrivals, steps](Phase first, int count, const Stepper::Share& /*alone*/) mutable {
    steps.run(first, count);
  };
}

}  // namespace kernos::lbm
