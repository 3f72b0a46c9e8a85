// Flows that try every face and wall at once, and the checks that all kernels must pass on them.
#pragma once

#include "lbm/reference.hpp"
#include "lbm/support.hpp"

namespace kernos::lbm {

enum class Surroundings { periodic, walls, channel, open, periodic_lid, slip, eddies };

struct Size {
  Index3 cells;
  int dimensions;
};

Settings make_case(const Size& size, Surroundings surroundings);
Settings with_cumulants(Settings settings);

// With Settings::varies_by_cell the fluid is uneven, and starts anew in that.
std::unique_ptr<Solver> run_case(const Settings& settings, int steps);
ReferenceFlow reference_for(const Settings& settings);

std::vector<double> forces(const std::vector<Load>& loads);

// With the reference, in both precisions.
void expect_agreement(Settings settings, int steps);
// From one's state in the other, with the bits of an unbroken run.
void expect_resuming(const Settings& before, const Settings& afterwards);

}  // namespace kernos::lbm
