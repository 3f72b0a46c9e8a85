#pragma once

#include "kernos/geometry/labels.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

// Darcy's law, for a flow that an acceleration or two pressure faces drive.
struct Darcy {
  Vector3 drive{};                      // as an acceleration
  std::optional<std::string> blockage;  // why nothing can flow

  double permeability(double viscosity, const Vector3& mean_velocity) const {
    return blockage ? 0 : viscosity * dot(mean_velocity, drive) / dot(drive, drive);
  }
};

std::optional<Darcy> find_darcy(const Settings& settings, const geometry::Labels& labels);

}  // namespace kernos::lbm
