// A diffusion problem, in the user's units:
//   capacity (du/dt + velocity . grad u) = div(conductivity grad u) + source - decay capacity u
#pragma once

#include "kernos/core/precision.hpp"
#include "kernos/diffusion/medium.hpp"
#include "kernos/linear/convergence.hpp"

namespace kernos::diffusion {

enum class Method { explicit_steps, implicit_steps, steady, effective, electrode };

// Nothing diffuses through the last two. A flow passes them and a `value` face, and no other.
enum class FaceKind { flux, value, convection, inflow, outflow };

// Ignored on a periodic axis.
struct Face {
  FaceKind kind = FaceKind::flux;
  Formula given{};     // the flux into the domain, the value on it or in the inflow, or the ambient
  Formula transfer{};  // convection's coefficient
  double emissivity = 0;  // with which a convection face radiates to the ambient

  bool passes_flow() const { return kind == FaceKind::value || kind >= FaceKind::inflow; }
};

// Where a flow enters or leaves other than through a face of the domain.
struct Opening {
  std::optional<Formula> value{};  // of what enters; none at an outlet
};

// A cell's share of an opening.
struct Port {
  Index3 cell{};
  int opening = 0;
  double rate = 0;  // the volume that enters in a unit of time, over the cell's
};

// A flow that another solver keeps changing; see CarriedSolver.
struct LiveFlow {
  unsigned open_faces = 0;  // as bits
  double eddy_factor = 0;   // the eddy diffusivity over the rate of strain
};

// A flow through the cells of label 0, as it is given at their centres.
struct Advection {
  VectorFormula velocity{};
  geometry::Shared<CellValues> field{};  // in its place
  double scale = 1;
  std::vector<Opening> openings{};
  std::vector<Port> ports{};  // in this rank's cells
  // Otherwise the projection changes what crosses an `inflow` face, as it did in release 0.1.
  bool keeps_inflow = true;
  std::optional<LiveFlow> live{};  // in place of all that

  double at(const Grid& grid, const Index3& cell, int axis) const {
    if (axis >= grid.dimensions) return 0;
    return scale *
           (field ? field->at(cell, axis) : velocity[axis](grid.centre(grid.wrapped(cell)), 0));
  }
  Vector3 at(const Grid& grid, const Index3& cell) const {
    return {at(grid, cell, 0), at(grid, cell, 1), at(grid, cell, 2)};
  }
};

// next = centre * value + the sum of each neighbour's value times its weight.
struct Weights {
  double centre = 1;
  std::array<double, face_count> neighbours{};
};

using linear::Stopping;

struct Settings {
  Grid grid;
  Precision precision = Precision::float64;  // linear solves take it for their output only
  Method method = Method::explicit_steps;
  Medium medium;
  std::optional<Weights> raw_weights;  // replace a uniform medium in explicit steps
  std::optional<Advection> advection;
  std::array<Face, face_count> faces;
  Formula initial_value;
  geometry::Shared<CellValues> initial_field;  // in place of the initial value
  double dt = 1;
  Stopping stopping;
  std::vector<int> effective_axes;  // one for each step

  bool is_transient() const {
    return method == Method::explicit_steps || method == Method::implicit_steps;
  }

  bool has_axes() const { return method == Method::effective || method == Method::electrode; }

  // Whether any rate or capacity follows a formula, and so may change with the field.
  bool has_laws() const {
    return medium.has_source_laws() || medium.any([](const Material& own) {
      return own.has_laws() || (own.surface && own.surface->emissivity > 0);
    }) || std::ranges::any_of(faces, [](const Face& own) { return own.emissivity > 0; });
  }

  // Whether the face has values of its own to give.
  bool is_driven(int face) const {
    const Face& own = faces[face];
    return !grid.periodic[axis_of(face)] && own.kind != FaceKind::outflow &&
           (own.kind != FaceKind::flux || !own.given.is_zero());
  }

  bool passes_flow(int face) const {
    if (!advection || grid.periodic[axis_of(face)]) return advection.has_value();
    return advection->live ? (advection->live->open_faces & bit_of(face)) != 0
                           : faces[face].passes_flow();
  }

  bool has_live_flow() const { return advection && advection->live; }

  // Turns a conductivity into the exchange with a neighbour, per volume.
  double exchange_factor(int axis) const {
    return axis < grid.dimensions ? 1 / (grid.spacing[axis] * grid.spacing[axis]) : 0;
  }
};

// The coefficient between a cell's centre and the surroundings, through half a cell and a film.
KERNOS_INLINE double in_series(double half_cell, double film) {
  return harmonic_mean(half_cell, film) / 2;
}

}  // namespace kernos::diffusion
