// Euclidean distances between the points of one set, a band of the triangle at a time.
#pragma once

#include <memory>

#include "kernos/core/points.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/pairs/statistics.hpp"
#include "kernos/pairs/triangle.hpp"

namespace kernos::pairs {

class Solver {
 public:
  virtual ~Solver() = default;

  virtual void load(const Points& points) = 0;

  virtual Statistics statistics(Band rows) const = 0;

  // Fills that part of the condensed matrix on the device. May return before it has finished.
  virtual void compute_matrix(Band rows) = 0;

  // Copies the part last computed, in the solver's precision.
  virtual void read_matrix(void* target) const = 0;
};

std::unique_ptr<Solver> make_solver(Precision precision);

// Whether squared distances across these points neither overflow nor vanish in that precision.
bool is_representable(const Points& points, Precision precision);

}  // namespace kernos::pairs
