// Lattice Boltzmann as in a textbook: two arrays, whole populations, one link at a time.
// It works in lattice units, so the settings must have dx = dt = density = 1.
#pragma once

#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

class ReferenceFlow {
 public:
  struct Properties {
    Vector3 acceleration;
    double viscosity;
  };

  // Without `properties_of`, every cell has those of the settings.
  explicit ReferenceFlow(const Settings& settings,
                         const std::function<Properties(const Index3&)>& properties_of = {});

  void advance();

  std::vector<double> velocities() const;
  std::vector<double> pressures() const;

  // Of the last step.
  const std::vector<Load>& loads() const { return loads_; }
  const std::array<double, face_count>& inflow() const { return inflow_; }

 private:
  struct Cell : std::vector<double> {
    Vector3 acceleration;
    double tau;
  };
  struct State {
    double density;
    double inertia;
    Vector3 velocity;
  };

  State state_of(const Cell& f) const;
  double equilibrium(std::size_t i, const State& state) const;
  Cell collide(const Cell& f) const;
  Cell collide_by_cumulants(const Cell& f) const;
  double arriving(const Index3& cell, std::size_t i, const std::vector<Cell>& sent);
  double through_face(const Index3& cell, std::size_t i, int face,
                      const std::vector<Cell>& sent) const;
  double from_body(const Index3& cell, std::size_t i, const Index3& solid,
                   const std::vector<Cell>& sent) const;
  double relaxation_time(const Cell& f) const;
  std::size_t reversed(std::size_t i) const;

  Settings settings_;
  Box domain_;
  geometry::Labels labels_;
  double base_pressure_;
  std::vector<Vector3> directions_;
  std::vector<double> weights_;
  std::vector<Cell> cells_;
  std::vector<Load> loads_;
  std::array<double, face_count> inflow_{};
  int step_ = 0;
};

}  // namespace kernos::lbm
