// An opening's own shape, and the developed flow through a long pipe of that shape.
#pragma once

#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

// It solves -laplace(speed) = constant on a fine raster in the opening's plane.
class Section {
 public:
  // All ranks call it. It uses the grid, the bodies and the faces.
  Section(const Settings& settings, const Opening& opening);

  double area() const { return area_; }  // per unit of depth in 2D

  // For a flow rate of 1. A point off the plane counts as its foot.
  double speed_at(const Vector3& point) const;
  double top_speed() const { return top_speed_; }
  // The flow rate for a pressure gradient and a dynamic viscosity of 1.
  double conductance() const { return conductance_; }

 private:
  // Past a slip or a pressure face there is no friction.
  enum class Node : std::uint8_t { wall, open, absent };

  void lay_out(const Settings& settings, const Opening& opening,
               const std::vector<Triangle>& triangles);
  std::array<double, 2> raster_position(const Vector3& point) const;
  Vector3 point_of(std::int64_t node) const;
  std::vector<int> cover(const std::vector<Triangle>& triangles) const;
  void classify(const Settings& settings, const Opening& opening,
                const std::vector<Triangle>& triangles);
  std::vector<double> friction_of(const std::vector<double>& speeds) const;
  void solve();

  // The nodes have a ring around them.
  Box raster_{{}, {1, 1, 1}};
  Vector3 corner_{};
  std::array<Vector3, 2> steps_{};
  std::array<bool, 2> wraps_{};
  std::vector<Node> nodes_;
  std::vector<double> speeds_;
  double node_area_ = 1, area_ = 0, top_speed_ = 0, conductance_ = 0;
};

}  // namespace kernos::lbm
