// Settings that arrive as keys with numbers, from C and Fortran.
#pragma once

#include "kernos/api/grid_solver.hpp"

namespace kernos {

class Recipe {
 public:
  using Numbers = std::span<const double>;

  // All of these throw an InputError that names what is wrong.
  Recipe(const std::string& kind, std::span<const std::int64_t> cells);
  void set(const std::string& key, Numbers values);
  GridSolver make_solver() const;

 private:
  // Each returns whether it knows the key.
  bool set_shared(const std::string& key, Numbers values);
  bool set_diffusion(const std::string& key, Numbers values);
  bool set_flow(const std::string& key, Numbers values);

  bool is_flow_;
  Grid grid_;
  Precision precision_ = Precision::float64;
  double dt_ = 1;
  unsigned given_faces_ = 0;
  diffusion::Settings diffusion_;
  lbm::Settings flow_;
};

}  // namespace kernos
