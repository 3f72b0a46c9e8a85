// The pictures of two fluids, as the bytes of PNG files. The deck must want them.
#pragma once

#include "kernos/cases/two_fluids/problem.hpp"

namespace kernos::two_fluids {

// `fields` are the velocity, the pressure, the fraction and the labels.
std::string draw_slice(const Problem& problem, const std::vector<FieldAccess>& fields, double time);

// Against time: the saturation and the openings' pressures, or in a closed domain the second
// fluid's centroid and velocity.
std::string draw_course(const Problem& problem, const io::History::Table& history);

}  // namespace kernos::two_fluids
