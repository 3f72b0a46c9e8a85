// What a flow run says before it starts.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

std::vector<std::string> describe(const Problem& problem);
// The part of that on the origin, the meshes and the openings. The first line is the grid's.
void describe_scene(const Problem& problem, std::vector<std::string>& lines);
// Adds to a plan that has the porosity.
void describe_obstacles(const Problem& problem, const Obstacles& obstacles, cases::Plan& plan);
std::string draw_obstacles(const Problem& problem, const Obstacles& obstacles);
std::vector<std::string> warnings_for(const deck::Deck& deck, const Problem& problem);

double mach_number(const Settings& settings, double speed);

// Nothing if the speed is low enough.
std::optional<std::string> mach_warning(const Settings& settings, double speed);
std::optional<std::string> half_push_warning(const Settings& settings, double speed);

}  // namespace kernos::lbm
