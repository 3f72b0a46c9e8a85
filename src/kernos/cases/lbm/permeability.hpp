// Darcy's law: the permeability of the domain, and of an image that fills only part of it.
#pragma once

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

class Darcy {
 public:
  Darcy(const Problem& problem, const geometry::Labels& labels);

  // Why nothing can flow along the drive.
  const std::optional<std::string>& blockage() const { return blockage_; }

  void add_results(const Solver& solver, const Vector3& mean_velocity, cases::Report& report) const;

  // Of a flow that cannot give the medium's permeability.
  void add_warnings(const Solver& solver, cases::Report& report) const;

 private:
  void find_axes(const geometry::Labels& labels);
  void find_sample();

  // As an acceleration, along the axes that fluid can pass.
  Vector3 drive_at(double time) const;
  std::optional<std::string> why_missing(double time) const;
  std::optional<double> sample_permeability(const Solver& solver, const FlowMeans& inside) const;

  const Problem& problem_;
  const Settings& settings_ = problem_.settings;
  bool is_driven_ = false;  // by an acceleration, or between two pressure faces
  std::array<bool, 3> passes_{};
  std::optional<std::string> blockage_;
  std::optional<Box> sample_;
};

}  // namespace kernos::lbm
