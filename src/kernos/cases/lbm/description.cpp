#include "kernos/cases/lbm/description.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_checks.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/cases/scene/meshes.hpp"
#include "kernos/cases/scene/outline.hpp"
#include "kernos/lbm/openings/section.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

std::string collision_of(const Settings& settings) {
  std::string text = settings.collision == CollisionKind::bgk ? "BGK" : "cumulant";
  if (settings.collision == CollisionKind::trt)
    text = fmt::format("TRT with magic {:.4g}", settings.magic);
  if (settings.smagorinsky > 0)
    text += fmt::format(", Smagorinsky constant {:g}", settings.smagorinsky);
  return text;
}

cases::Sight sight_of(const Problem& problem, const Obstacles& obstacles, int axis) {
  cases::Sight sight{problem, obstacles.labels, axis};
  const Layout layout(problem.grid, bytes_of(problem.settings.precision));
  for (const Link& link : obstacles.links.through_thin_walls()) {
    const Direction& c = directions_of(problem.settings.lattice)[link.direction];
    // A flat domain has its walls seen from the edge.
    if (faces_crossed(c) == bit_of(2 * axis + 1) || axis >= problem.grid.dimensions)
      sight.thin.push_back(layout.cell_at(link.fluid));
  }
  return sight;
}

std::string too_slow_for_half(const std::string& cause) {
  return fmt::format(
      "half precision keeps three digits, and {}; expect errors above 1%. Use precision = "
      "\"single\", or raise lbm.lattice_velocity or lbm.tau",
      cause);
}

std::optional<std::string> half_scale_warning(const Settings& settings,
                                              const Reference& reference) {
  if (settings.precision != Precision::float16) return std::nullopt;
  const Units units(settings);
  const double speed = reference.top_speed / units.velocity;
  const double push = norm(settings.acceleration) / units.acceleration;
  if ((speed > 0 && speed < 1e-6) || (speed == 0 && push > 0 && push < 1e-8))
    return too_slow_for_half("fewer still of velocities as small as these are on the lattice");
  const double cells = reference.length / units.length;
  const double renewed = speed / cells + 8 * (settings.tau - 0.5) / 3 / (cells * cells);
  if (renewed >= 2e-3) return std::nullopt;
  return too_slow_for_half(fmt::format(
      "the velocities are so small that a step changes the flow by only about {:.1g} of itself",
      renewed));
}

}  // namespace

// In Poiseuille flow the error is about 1e-4 over this share.
std::optional<std::string> half_push_warning(const Settings& settings, double speed) {
  const double push = norm(settings.acceleration) * Units(settings).time;
  if (settings.precision != Precision::float16 || push == 0 || push >= 0.01 * speed)
    return std::nullopt;
  return too_slow_for_half(
      fmt::format("the acceleration adds only {:.1g} of the speed in a step", push / speed));
}

double mach_number(const Settings& settings, double speed) {
  return speed / Units(settings).velocity / lattice_sound_speed;
}

std::optional<std::string> mach_warning(const Settings& settings, double speed) {
  const double mach = mach_number(settings, speed);
  if (mach <= 0.3) return std::nullopt;
  return fmt::format(
      "the speed {:.3g} is Mach {:.2f} on the lattice, and errors grow as its square; lower "
      "lbm.lattice_velocity or lbm.tau, or refine the grid",
      speed, mach);
}

void describe_scene(const Problem& problem, std::vector<std::string>& lines) {
  const Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  if (problem.is_fitted)
    lines[0] +=
        fmt::format("; the origin is [{:.6g}]", fmt::join(cases::leading(grid.origin, grid), ", "));
  std::ranges::move(cases::describe_meshes(problem.bodies), std::back_inserter(lines));
  for (std::size_t k = 0; k < settings.openings.size(); ++k) {
    const Opening& opening = settings.openings[k];
    lines.push_back(fmt::format(
        "the opening '{}' is at [{:.5g}]{}", problem.opening_names[k],
        fmt::join(cases::leading(opening.centre, grid), ", "),
        opening.section ? fmt::format(", of area {:.5g}", opening.section->area()) : ""));
  }
}

std::vector<std::string> describe(const Problem& problem) {
  const Settings& settings = problem.settings;
  const Reference& reference = problem.reference;
  const Grid& grid = settings.grid;
  const Units units(settings);
  std::vector<std::string> lines{
      fmt::format("{}, {}, {}", cases::describe(grid), name_of(settings.lattice),
                  collision_of(settings)),
      fmt::format("density {:g}, viscosity {:g}{}, {}", settings.density, settings.viscosity,
                  settings.viscosity_law ? " at the reference shear rate" : "",
                  reference.velocity ? fmt::format("Re {:.6g} on velocity {:.6g} and length {:g}",
                                                   reference.reynolds.value_or(0),
                                                   *reference.velocity, reference.length)
                                     : "Re unknown without reference.velocity"),
      fmt::format("lattice units: dx {:g}, dt {:.6g}, tau {:.6g}, viscosity {:.4g}", units.length,
                  units.time, settings.tau, (settings.tau - 0.5) / 3)};
  if (reference.top_speed > 0) {
    lines.back() +=
        fmt::format(", speed {:.4g} (Mach {:.3g})", reference.top_speed / units.velocity,
                    mach_number(settings, reference.top_speed));
  }
  describe_scene(problem, lines);
  if (settings.bodies.empty()) return lines;
  lines.push_back(reference.force
                      ? fmt::format("Cd along ({:.3g}) and Cl along ({:.3g}), on area {:.6g}",
                                    fmt::join(cases::leading(reference.drag, grid), ", "),
                                    fmt::join(cases::leading(reference.lift, grid), ", "),
                                    reference.area.value_or(0))
                      : "forces only: Cd and Cl need reference.velocity and reference.area");
  return lines;
}

void describe_obstacles(const Problem& problem, const Obstacles& obstacles, cases::Plan& plan) {
  const Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  const std::uint64_t walls = ranks::sum_of(std::uint64_t{obstacles.links.into_bodies().size()});
  const std::uint64_t thin =
      ranks::sum_of(std::uint64_t{obstacles.links.through_thin_walls().size()});
  if (walls + thin == 0) return;
  plan.description.push_back(
      fmt::format("porosity {:.6g}, {} links to walls{}{}", plan.derived["porosity"].get<double>(),
                  walls, thin > 0 ? fmt::format(" and {} through thin ones", thin) : "",
                  settings.is_sparse ? "; only the fluid is stored" : ""));
  const auto stands_in_flow = [](const Body& body) {
    return !body.shape.is_inverted && !body.shape.is_medium() && !body.motion;
  };
  if (std::ranges::none_of(settings.bodies, stands_in_flow)) return;
  const int axis = main_axis_of(problem.reference.drag);
  const double area = cases::frontal_area(sight_of(problem, obstacles, axis));
  const double blockage =
      area * grid.length(axis) / (grid.cell_volume() * static_cast<double>(grid.domain().size()));
  plan.derived.update({{"frontal_area", area}, {"blockage", blockage}});
  plan.description.push_back(fmt::format("frontal area {:.6g} along {}, a blockage of {:.3g}%",
                                         area, "xyz"[axis], 100 * blockage));
}

std::string draw_obstacles(const Problem& problem, const Obstacles& obstacles) {
  const cases::Pictures pictures = problem.pictures.value_or(cases::Pictures{});
  return cases::draw_outline(sight_of(problem, obstacles, pictures.slice.normal), pictures);
}

std::vector<std::string> warnings_for(const deck::Deck& deck, const Problem& problem) {
  const Grid& grid = problem.settings.grid;
  std::vector<std::string> found =
      cases::find_thin_parts(deck, problem.bodies, grid, !problem.settings.has_thin_walls);
  if (const auto fast = mach_warning(problem.settings, problem.reference.top_speed))
    found.push_back(*fast);
  if (const auto slow = half_scale_warning(problem.settings, problem.reference))
    found.push_back(*slow);
  if (grid.dimensions == 3 && grid.cells[2] == 1 && !grid.periodic[2]) {
    found.emplace_back(
        "the domain is one cell deep between two faces; for a 2D flow give domain.cells two "
        "entries");
  }
  return found;
}

}  // namespace kernos::lbm
