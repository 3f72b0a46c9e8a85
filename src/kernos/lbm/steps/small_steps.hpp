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
  Attendance* attendances;  // two: each launch clears the next one's
  int turn = 0;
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
    turn = 1 - turn;
  }

  KERNOS_INLINE void operator()(const Team& team) const {
    const Extents cells = even.populations.layout().extents();
    Lockstep all(team, &attendances[turn]);
    if (!all.takes_part()) return;
    const int thread = all.index() * Threads + team.team_rank();
    const int threads = all.count() * Threads;
    if (thread == 0) attendances[1 - turn] = {};
    const auto cell_at = [&](int k) {
      return Extents{k % cells[0], k / cells[0] % cells[1], k / cells[0] / cells[1]};
    };
    const Extents own = cell_at(thread);
    Phase phase = first_phase;
    for (int step = 0; step < steps; ++step, phase = after(phase)) {
      // More than one cell only if some teams are missing.
      for (int k = thread; k < cells[0] * cells[1] * cells[2]; k += threads) {
        const auto [x, y, z] = k == thread ? own : cell_at(k);
        phase == Phase::even ? even.update(even.row(y, z), x, Anywhere{})
                             : odd.update(odd.row(y, z), x, Anywhere{});
      }
      all.wait();
      if (bounce_back.count == 0) continue;
      for (std::int64_t k = thread; k < bounce_back.count; k += threads) bounce_back(k, phase);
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
  const Array<Attendance> attendances =
      to_device("kernos::lbm::attendances", std::vector<Attendance>(2));
  Steps steps{{flow.populations, rule, flow.faces},
              {flow.populations, rule, flow.faces},
              bounce_back,
              attendances.data()};
  return [attendances, steps](Phase first, int count, const Stepper::Share& /*alone*/) mutable {
    steps.run(first, count);
  };
}

}  // namespace kernos::lbm
