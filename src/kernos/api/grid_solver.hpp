// Diffusion or a flow, for programs: checked settings in, steps, and whole fields by name.
#pragma once

#include "kernos/diffusion/solver.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos {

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
  FieldAccess access(const std::string& field) const;
  std::vector<double> offsets(const std::string& field) const;

  Grid grid_;
  lbm::LatticeKind lattice_{};
  std::unique_ptr<diffusion::Solver> diffusion_;
  std::unique_ptr<lbm::Solver> flow_;
};

}  // namespace kernos
