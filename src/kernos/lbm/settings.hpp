// A flow problem, in the user's units.
#pragma once

#include <functional>
#include <vector>

#include "kernos/core/formula.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/geometry/shape.hpp"
#include "kernos/lbm/lattice.hpp"
#include "kernos/lbm/moving/motion.hpp"
#include "kernos/lbm/openings/opening.hpp"

namespace kernos::lbm {

enum class CollisionKind { bgk, trt, cumulant };

enum class FaceKind { wall, velocity, pressure, slip };

// Ignored on a periodic axis.
struct Face {
  FaceKind kind = FaceKind::wall;
  VectorFormula velocity;
  Formula pressure;
  std::int64_t absorbing_cells = 0;  // in front of a pressure face

  bool is_open() const { return kind == FaceKind::velocity || kind == FaceKind::pressure; }
  bool is_still_wall() const {
    return kind == FaceKind::wall &&
           std::all_of(velocity.begin(), velocity.end(), std::mem_fn(&Formula::is_zero));
  }
  bool varies_in_time() const {
    return pressure.varies_in_time() ||
           std::any_of(velocity.begin(), velocity.end(), std::mem_fn(&Formula::varies_in_time));
  }
};

// Without a motion it stays in place, but its surface may slide.
struct Body {
  geometry::Shape shape;
  Vector3 pivot{};  // of its rotation, and of the torque on it
  Vector3 velocity{};
  Vector3 angular_velocity{};
  std::optional<Motion> motion{};  // its shape must then be marked as moving

  bool is_free() const { return motion && motion->density; }
  bool moves() const { return motion || velocity != Vector3{} || angular_velocity != Vector3{}; }
  Vector3 velocity_at(const Vector3& point) const {
    return plus(velocity, cross(angular_velocity, minus(point, pivot)));
  }
};

struct Settings {
  Grid grid;  // of cubic cells
  Precision precision = Precision::float64;
  LatticeKind lattice = LatticeKind::d3q19;
  CollisionKind collision = CollisionKind::trt;
  bool compressible = false;
  double tau = 1;
  double magic = 3.0 / 16;  // the product of TRT's two relaxation times, each less 1/2
  double smagorinsky = 0;
  bool curved_walls = true;

  double density = 1;
  double viscosity = 1.0 / 6;
  Vector3 acceleration{};
  VectorFormula initial_velocity;
  std::optional<Formula> initial_pressure;  // the base pressure when absent

  std::array<Face, face_count> faces;
  std::vector<Body> bodies;
  bool averages_fields = false;
  bool is_sparse = false;  // only fluid cells are stored; no result changes
  // Makes fields of the acceleration and the viscosity, which start with the values above.
  bool varies_by_cell = false;
  // Takes from each start the checkerboard of momentum that the lattice would keep for ever.
  bool removes_staggered_momentum = false;

  std::vector<Opening> openings{};
  // Whether a solid mesh is a wall where it is thinner than a cell. A sheet always is.
  bool has_thin_walls = true;
  // Of the shear rate, which stands in for x. Then `viscosity` only sets the time step.
  std::optional<Formula> viscosity_law{};
  bool magic_follows_viscosity = false;                 // as default_magic does
  std::optional<VectorFormula> acceleration_formula{};  // in place of `acceleration`
  // In place of the initial formulas: fills in the velocity and then the pressure of a box's cells.
  std::function<void(const Box&, double*)> initial_flow{};
  bool averages_stresses = false;  // Reynolds's, with the other fields
  Vector3 gravity{};               // acts on differences in density only
  bool is_buoyant = false;         // makes room for Solver::set_buoyancy

  bool has_moving_bodies() const {
    return std::ranges::any_of(bodies, [](const Body& body) { return body.motion.has_value(); });
  }
  bool has_free_bodies() const { return std::ranges::any_of(bodies, &Body::is_free); }

  VectorFormula accelerations() const {
    return acceleration_formula.value_or(
        VectorFormula{acceleration[0], acceleration[1], acceleration[2]});
  }

  bool boundaries_vary() const {
    return std::ranges::any_of(faces, &Face::varies_in_time) ||
           std::ranges::any_of(openings, &Opening::varies_in_time);
  }

  bool force_varies_in_time() const {
    return acceleration_formula &&
           std::ranges::any_of(*acceleration_formula, &Formula::varies_in_time);
  }

  // Openings need populations, and the cumulant collision has those only with fields.
  bool has_fluid_fields() const {
    const bool is_cumulant = collision == CollisionKind::cumulant;
    return varies_by_cell || acceleration_formula || (is_cumulant && !openings.empty()) ||
           (is_buoyant && !(is_cumulant && lattice == LatticeKind::d3q27));
  }

  bool allows_sparse() const {
    return (collision != CollisionKind::cumulant || has_fluid_fields()) &&
           precision != Precision::float16 &&
           std::ranges::all_of(faces, [](const Face& face) { return face.absorbing_cells == 0; });
  }

  // In place of populations. Half precision would lose small changes of a stored velocity whole,
  // and a fluid that varies may change between a collision and the next step.
  bool stores_moments() const {
    return collision == CollisionKind::cumulant && lattice == LatticeKind::d3q27 &&
           precision != Precision::float16 && !has_fluid_fields() && !is_sparse;
  }

  // Whether the face has a boundary condition at all.
  bool is_boundary(int face) const {
    return axis_of(face) < grid.dimensions && !grid.periodic[axis_of(face)];
  }
  bool is_driven(int face) const { return is_boundary(face) && !faces[face].is_still_wall(); }

  bool lets_flow_through(int face) const {
    const auto is_on_it = [face](const Opening& own) { return own.face == face; };
    return faces[face].is_open() || std::ranges::any_of(openings, is_on_it);
  }

  Box absorbing_layer(int face) const {
    const int axis = axis_of(face);
    Box layer = grid.domain();
    if (is_high(face)) layer.low[axis] = layer.high[axis] - faces[face].absorbing_cells;
    layer.high[axis] = layer.low[axis] + faces[face].absorbing_cells;
    return layer;
  }

  std::vector<geometry::Shape> shapes() const {
    std::vector<geometry::Shape> list;
    list.reserve(bodies.size());
    for (const Body& body : bodies) list.push_back(body.shape);
    return list;
  }
};

}  // namespace kernos::lbm
