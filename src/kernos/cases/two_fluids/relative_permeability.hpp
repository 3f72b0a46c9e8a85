// A fluid's relative permeability is its flux over the one that it has when it fills the pores
// alone, under the same drive.
#pragma once

#include "kernos/cases/two_fluids/report.hpp"

namespace kernos::two_fluids {

// Whether the deck gives a saturation, and a constant acceleration along periodic axes.
bool has_relative_permeability(const Problem& problem);

void require_way_through(const deck::Deck& deck, const Problem& problem,
                         const geometry::Labels& labels);

// Of each fluid alone, along the drive. The same solver finds them, so that the walls' errors
// cancel.
std::array<double, 2> find_lone_fluxes(const Problem& problem, const lbm::Obstacles& obstacles);

void add_relative_permeabilities(const Problem& problem, const Measurement& measured,
                                 const std::array<double, 2>& lone_fluxes, cases::Report& report);

}  // namespace kernos::two_fluids
