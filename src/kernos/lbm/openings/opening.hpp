// An inlet or an outlet at any place and angle, in the user's units.
#pragma once

#include <memory>

#include "kernos/core/formula.hpp"
#include "kernos/geometry/primitives.hpp"

namespace kernos::lbm {

class Section;

enum class OpeningKind { velocity, flow_rate, pressure, windkessel };

struct Opening {
  // A disc is a wall from behind. The face is a still wall wherever the opening is not.
  enum class Place { disc, part, face };

  Place place = Place::disc;
  double radius = 0;
  int body = -1;  // and a part of its mesh
  int part = -1;
  int face = -1;
  Vector3 centre{};
  Vector3 normal{};  // into the fluid
  geometry::Block bounds{};
  std::shared_ptr<const Section> section{};

  OpeningKind kind = OpeningKind::pressure;
  VectorFormula velocity{};
  Formula flow_rate{};  // inwards; of t alone
  Formula pressure{};   // for a Windkessel, behind its far resistance
  std::array<double, 2> resistance{};
  double compliance = 0;
  double start_pressure = 0;  // at t = 0; for a Windkessel, in its compliance

  bool sets_pressure() const { return kind >= OpeningKind::pressure; }
  bool is_near(const Vector3& point, double reach) const {
    return geometry::contains(bounds, point, reach) &&
           std::abs(dot(minus(point, centre), normal)) < reach;
  }
  std::array<Formula, 5> formulas() const {
    return {velocity[0], velocity[1], velocity[2], flow_rate, pressure};
  }
  bool varies_in_time() const { return std::ranges::any_of(formulas(), &Formula::varies_in_time); }
};

}  // namespace kernos::lbm
