// Finds the pores that can carry a flow along each axis, and measures their space.
#pragma once

#include "kernos/lbm/creeping/pores.hpp"

namespace kernos::lbm {

struct Survey {
  PoreSpace space;
  // By axis, and not yet numbered. They mark the connected pores, and those that meet them only
  // along an edge of a cell, through which the lattice leaks a little.
  std::array<Array<FluidWord>, 3> flowing;
};

Survey survey_pores(const Sample& sample);

}  // namespace kernos::lbm
