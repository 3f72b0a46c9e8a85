#pragma once

#include "kernos/core/progress.hpp"
#include "kernos/pairs/solver.hpp"

namespace kernos {

// Writes the distances of all pairs i < j, row by row as in SciPy's pdist, to the host or the
// device. It computes in Value's precision, float or double, and needs a Runtime.
template <class Value>
void pair_distances(const pairs::Sample& sample, Value* condensed,
                    const pairs::Metric& metric = {});

// The same for points that a program holds, in their own precision. As in SciPy, a distance that
// has no value is NaN. The device's memory is kept from call to call, unless it is much.
class DistanceMatrix {
 public:
  // Returns false if the watcher has stopped it.
  bool write(const pairs::HeldPoints& held, const pairs::Metric& metric,
             const pairs::MetricArguments& arguments, void* target, const Watcher& watcher = {});

 private:
  std::pair<Precision, pairs::Metric> made_for_{};
  std::unique_ptr<pairs::Solver> solver_;
};

}  // namespace kernos
