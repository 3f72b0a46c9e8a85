#pragma once

#include "kernos/pairs/solver.hpp"

namespace kernos {

// Writes the distances of all pairs i < j, row by row as in SciPy's pdist, to the host or the
// device. It computes in Value's precision, float or double, and needs a Runtime.
template <class Value>
void pair_distances(const pairs::Sample& sample, Value* condensed,
                    const pairs::Metric& metric = {});

}  // namespace kernos
