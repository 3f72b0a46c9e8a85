// The scheme written out plainly, and the problems that the tests put to it.
#pragma once

#include "kernos/diffusion/solver.hpp"
#include "support.hpp"

namespace kernos::diffusion {

std::vector<double> initial_values(const Settings& settings);

// du/dt in each cell; 0 in held ones.
std::vector<double> rates_of_change(const Settings& settings, const std::vector<double>& values,
                                    double time);

enum class Sides { closed, periodic, driven, raw };

// `reacting` is uniform with a source and decay. `everything` adds them and a held region to
// `labels`, which has two conductors and an insulator.
enum class Mix { uniform, reacting, phases, labels, everything, fields };

Settings make_case(const Index3& cells, Sides sides, Mix mix = Mix::uniform);

// Gives each cell the label, below `count`, that label_of returns.
void set_labels(Settings& settings, int count, const std::function<int(const Index3&)>& label_of);

std::unique_ptr<Solver> run_for(const Settings& settings, std::int64_t steps);

inline std::vector<double> values_of(const Solver& solver, const Settings& settings) {
  return test::read_field(solver.value(), settings.grid.domain());
}

}  // namespace kernos::diffusion
