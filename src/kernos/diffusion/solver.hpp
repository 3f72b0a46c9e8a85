// Explicit diffusion on a grid of one to three dimensions.
#pragma once

#include <memory>
#include <vector>

#include "kernos/core/field_access.hpp"
#include "kernos/core/sketch.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

struct Measurement {
  double total = 0;  // the value's integral over the domain
  double min = 0;
  double max = 0;
  Sketch sketch{};                      // when asked for
  std::optional<Index3> diverged_cell;  // the first that is not finite
};

class Solver {
 public:
  virtual ~Solver() = default;

  // May return before the device has finished.
  virtual void advance(std::int64_t steps) = 0;
  virtual std::int64_t step() const = 0;

  virtual Measurement measure(bool with_sketch) const = 0;
  virtual std::vector<double> sample(const std::vector<Index3>& cells) = 0;

  // The value, which is the whole state. It reaches the ghosts too.
  virtual FieldAccess state() = 0;
  virtual void resume_at(std::int64_t step) = 0;
};

std::unique_ptr<Solver> make_solver(const Settings& settings);

// Device bytes between snapshots.
double memory_needed(const Settings& settings);

}  // namespace kernos::diffusion
