#include "kernos/api/grid_solver.hpp"

#include "kernos/api/checks.hpp"
#include "kernos/cases/fields/grid_fields.hpp"

namespace kernos {

std::array<std::int64_t, 4> grid_extents(const Shape& shape) {
  if (shape.size() < 3) throw InputError("that field is not on a grid");
  return {shape.size() == 4 ? shape[3] : 1, shape[2], shape[1], shape[0]};
}

GridSolver::GridSolver(const diffusion::Settings& settings) {
  check_settings(settings);
  diffusion_ = diffusion::make_solver(settings);
  fields_ = cases::fields_of(*diffusion_, settings);
}

GridSolver::GridSolver(const lbm::Settings& settings) {
  check_settings(settings);
  const lbm::Obstacles obstacles(settings);
  lbm::Settings chosen = settings;
  chosen.is_sparse = settings.is_sparse || lbm::prefers_sparse(settings, obstacles.labels);
  chosen.removes_staggered_momentum = true;
  check_memory(lbm::memory_needed(chosen, &obstacles));
  flow_ = lbm::make_solver(chosen, obstacles);
  fields_ = cases::fields_of(*flow_, settings);
}

void GridSolver::step(std::int64_t count) {
  if (count < 0) throw InputError("the number of steps must be 0 or more");
  flow_ ? flow_->advance(count) : diffusion_->advance(count);
}

std::array<std::int64_t, 4> GridSolver::extents(const std::string& field) const {
  return grid_extents(fields_->shape(field));
}

template <class Value>
void GridSolver::read(const std::string& field, Value* target) const {
  fields_->read(field, element_of<Value>(), target);
}

template <class Value>
void GridSolver::write(const std::string& field, const Value* source) {
  fields_->write(field, element_of<Value>(), source);
}

template void GridSolver::read(const std::string&, float*) const;
template void GridSolver::read(const std::string&, double*) const;
template void GridSolver::write(const std::string&, const float*);
template void GridSolver::write(const std::string&, const double*);

}  // namespace kernos
