#include "kernos/api/checks.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/diffusion/solver.hpp"
#include "kernos/diffusion/time_step.hpp"
#include "kernos/lbm/storage/strides.hpp"

namespace kernos {
namespace {

void require(bool holds, std::string_view demand) {
  if (!holds) throw InputError(std::string(demand));
}

void require_positive(std::string_view name, double value) {
  require(value > 0 && std::isfinite(value), fmt::format("{} = {} must be above 0", name, value));
}

void check_medium(const diffusion::Medium& medium, const Grid& grid) {
  require(std::ssize(medium.materials) == (medium.labels ? medium.labels->body_count() : 0) + 1,
          "medium.materials needs one entry for each label");
  require(!medium.labels || medium.labels->box() == grid.domain(),
          "the labels are of another grid");
  for (const diffusion::Material& material : medium.materials) {
    require_positive("capacity", material.capacity);
    require(std::ranges::min(material.conductivity) >= 0 && material.decay >= 0,
            "a diffusivity, conductivity or decay must be 0 or more");
    require(!material.melting || material.melting->range[0] < material.melting->range[1],
            "a melting range must rise");
    require(!material.stores_unevenly() || material.decay == 0, "decay needs a constant capacity");
    require((!material.takes_conductivity_field || medium.conductivity_field) &&
                (!material.takes_capacity_field || medium.capacity_field),
            "a material takes a field that the medium lacks");
  }
}

}  // namespace

void check_settings(const Grid& grid) {
  require(1 <= grid.dimensions && grid.dimensions <= 3, "a grid has 1, 2 or 3 dimensions");
  double cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t most = axis < grid.dimensions ? most_cells_per_axis : 1;
    require(1 <= grid.cells[axis] && grid.cells[axis] <= most,
            fmt::format("the {} cells along {} must be from 1 to {}", grid.cells[axis], "xyz"[axis],
                        most));
    require_positive("spacing", grid.spacing[axis]);
    cells *= static_cast<double>(grid.cells[axis]);
  }
  check_memory(cells);
  require(grid.owned == grid.domain(), "grid.owned must be the whole domain");
}

void check_settings(const diffusion::Settings& settings) {
  const Grid& grid = settings.grid;
  check_settings(grid);
  check_medium(settings.medium, grid);
  for (const auto& field :
       {settings.medium.conductivity_field, settings.medium.capacity_field, settings.initial_field,
        settings.advection ? settings.advection->field : nullptr}) {
    require(!field || (field->box == grid.domain() &&
                       std::ssize(field->values) == field->box.size() * field->components),
            "a field must have values for the whole grid");
  }
  require(!settings.advection || !settings.medium.materials[0].stores_unevenly(),
          "a flow needs a fluid of constant capacity");
  require(settings.precision != Precision::float16, "only a flow can be stored in 16 bits");
  require_positive("dt", settings.dt);
  check_memory(memory_needed(settings));
  if (settings.method != diffusion::Method::explicit_steps) {
    return require(grid.owned.size() <= diffusion::most_cells_in_a_solve,
                   "a solve takes 2 billion cells at most");
  }
  if (settings.raw_weights || settings.has_laws()) return;
  const double limit = step_limits(settings).stable;
  require(settings.dt <= limit * (1 + 1e-12),
          fmt::format("dt = {} is above the stable limit {:.6g}", settings.dt, limit));
}

void check_settings(const lbm::Settings& settings) {
  const Grid& grid = settings.grid;
  check_settings(grid);
  require(grid.dimensions == (settings.lattice == lbm::LatticeKind::d2q9 ? 2 : 3),
          "a flow needs D2Q9 on a grid of 2 dimensions, or D3Q19 or D3Q27 on one of 3");
  require(grid.spacing[0] == grid.spacing[1] && grid.spacing[0] == grid.spacing[2],
          "a flow needs the same spacing along all axes");
  require(grid.owned.size() <= lbm::most_cells_per_rank, "a flow takes 2 billion cells at most");
  require(std::ssize(settings.bodies) <= geometry::most_bodies, "a flow takes 255 bodies at most");
  require_positive("viscosity", settings.viscosity);
  require_positive("density", settings.density);
  require_positive("tau - 1/2", settings.tau - 0.5);
  require_positive("magic", settings.magic);
  for (int face = 0; face < face_count; ++face) {
    const lbm::Face& own = settings.faces[face];
    require(own.kind != lbm::FaceKind::wall || own.velocity[axis_of(face)].is_zero(),
            fmt::format("the wall {} may only move along itself", face_names[face]));
  }
  for (const lbm::Body& body : settings.bodies) {
    require(body.shape.moves == body.motion.has_value(),
            "a body with a motion, and no other, must have a shape that moves");
    require(!body.motion || (!body.shape.is_inverted && settings.precision != Precision::float16),
            "a body that moves cannot be inverted, or in half precision");
  }
  for (const lbm::Opening& opening : settings.openings) {
    require(opening.kind != lbm::OpeningKind::flow_rate || opening.section != nullptr,
            "an opening with a flow rate needs its section");
    require(opening.place != lbm::Opening::Place::part ||
                (opening.body >= 0 && opening.body < std::ssize(settings.bodies) &&
                 settings.bodies[opening.body].shape.mesh() != nullptr),
            "an opening that is a part needs a body with a mesh");
  }
}

}  // namespace kernos
