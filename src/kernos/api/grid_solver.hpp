// Diffusion or a flow, from settings in place of a deck: checked settings in, steps, and whole
// fields by name.
#pragma once

#include "kernos/cases/fields/fields.hpp"
#include "kernos/diffusion/solver.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos {

// Components, x, y and z, from the shape (z, y, x) or (z, y, x, components).
std::array<std::int64_t, 4> grid_extents(const Shape& shape);

// Needs a Runtime. Bad input throws an InputError, and leaves the state as it was.
class GridSolver {
 public:
  explicit GridSolver(const diffusion::Settings& settings);
  explicit GridSolver(const lbm::Settings& settings);

  // May return before the device has finished.
  void step(std::int64_t count = 1);

  // Components, x, y and z; the first varies fastest in memory.
  std::array<std::int64_t, 4> extents(const std::string& field) const;

  // Value is float or double, on the host or the device. Reading throws if the run has diverged.
  template <class Value>
  void read(const std::string& field, Value* target) const;
  template <class Value>
  void write(const std::string& field, const Value* source);

  // For measurements and forces. The other one is null.
  diffusion::Solver* diffusion() const { return diffusion_.get(); }
  lbm::Solver* flow() const { return flow_.get(); }

 private:
  std::unique_ptr<diffusion::Solver> diffusion_;
  std::unique_ptr<lbm::Solver> flow_;
  std::unique_ptr<cases::Fields> fields_;
};

}  // namespace kernos
