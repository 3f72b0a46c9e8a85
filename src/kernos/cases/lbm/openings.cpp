#include "kernos/cases/lbm/openings.hpp"

#include <fmt/format.h>

#include <numbers>

#include "kernos/cases/lbm/description.hpp"
#include "kernos/geometry/runs.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

// Of one connected part of the fluid, summed over its cells on the faces.
struct Balance {
  double net = 0;
  double gross = 0;
  double outlet_cells = 0;
};

// The mean inward speed and the mean of its size, over the run.
std::array<double, 2> inflow_at(const Settings& settings, int face, const Index3& cell,
                                double end) {
  const Formula& speed = settings.faces[face].velocity[axis_of(face)];
  Vector3 at = settings.grid.centre(cell);
  at[axis_of(face)] = settings.grid.face_position(face);
  const int moments = speed.varies_in_time() ? 67 : 1;
  std::array<double, 2> means{};
  for (int k = 0; k < moments; ++k) {
    // Uneven moments keep in step with no period.
    const double time = end * std::fmod(0.5 + k * std::numbers::phi, 1);
    const double inward = (is_high(face) ? -speed(at, time) : speed(at, time)) / moments;
    means = {means[0] + inward, means[1] + std::abs(inward)};
  }
  return means;
}

}  // namespace

std::optional<std::string> find_trapped_inflow(const Problem& problem,
                                               const geometry::Labels& labels) {
  const Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  if (std::ranges::count(settings.faces, FaceKind::velocity, &Face::kind) == 0) return std::nullopt;
  if (settings.bodies.empty() &&
      std::ranges::count(settings.faces, FaceKind::pressure, &Face::kind) > 0)
    return std::nullopt;
  geometry::Runs runs(grid, labels.view());
  geometry::PartNumbers numbers(runs.joints());
  std::vector<Balance> balances(numbers.shared());
  const double end = static_cast<double>(problem.steps) * Units(settings).time;
  for (int face = 0; face < face_count; ++face) {
    if (!settings.faces[face].is_open()) continue;
    const Box cells = grid.cells_on(face);
    std::vector<std::int64_t> parts(cells.size());
    runs.list_parts(cells, parts.data());
    for (std::int64_t k = 0; k < cells.size(); ++k) {
      if (parts[k] == geometry::no_part) continue;
      const std::int64_t number = numbers(parts[k]);
      balances.resize(numbers.count());
      const auto [net, gross] = inflow_at(settings, face, cells.cell_at(k), end);
      balances[number].net += net;
      balances[number].gross += gross;
      balances[number].outlet_cells += settings.faces[face].kind == FaceKind::pressure ? 1 : 0;
    }
  }
  for (std::int64_t k = 0; k < numbers.shared(); ++k) {
    std::array sums{balances[k].net, balances[k].gross, balances[k].outlet_cells};
    ranks::sum(sums);
    balances[k] = ranks::is_first() ? Balance{sums[0], sums[1], sums[2]} : Balance{};
  }
  // A piston that goes to and fro need not end where it began.
  const double slack = std::ranges::any_of(settings.faces, &Face::varies_in_time) ? 0.3 : 0.02;
  std::array<double, 2> trapped_and_all{};
  for (const Balance& part : balances) {
    if (part.outlet_cells == 0 && std::abs(part.net) > slack * part.gross)
      trapped_and_all[0] += std::abs(part.net);
    trapped_and_all[1] += part.gross;
  }
  ranks::sum(trapped_and_all);
  if (!(trapped_and_all[0] > 1e-3 * trapped_and_all[1])) return std::nullopt;
  return fmt::format(
      "{:.3g}% of the flow through the velocity faces has no path to or from an outlet, so the "
      "fluid is compressed or drained without end and is never steady; {}",
      100 * trapped_and_all[0] / trapped_and_all[1],
      std::ranges::count(settings.faces, FaceKind::pressure, &Face::kind) == 0
          ? R"(make a face "pressure" or "outflow")"
          : "open a way through the bodies, or leave room between them and the inlet");
}

std::vector<std::string> find_missing_heads(const deck::Deck& deck, const Problem& problem) {
  const Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  std::vector<std::string> warnings;
  for (int face = 0; face < face_count; ++face) {
    const Face& outlet = settings.faces[face];
    if (outlet.kind != FaceKind::pressure) continue;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const bool is_held_up =
          !grid.periodic[axis] && !(settings.faces[2 * axis].kind == FaceKind::pressure &&
                                    settings.faces[2 * axis + 1].kind == FaceKind::pressure);
      if (axis == axis_of(face) || !is_held_up || outlet.pressure.varies_along(axis)) continue;
      // All as a pressure over the density.
      const double height = grid.length(axis);
      const double head = std::abs(settings.acceleration[axis]) * height;
      const double speed = problem.reference.top_speed;
      const double drive =
          speed * (speed + settings.viscosity / height) +
          norm(problem.reference.pressure_drop) / settings.density +
          std::abs(settings.acceleration[axis_of(face)]) * grid.length(axis_of(face));
      if (head <= 0.02 * drive) continue;
      const std::string key = fmt::format("boundary.{}.pressure", face_names[face]);
      const std::string problem_text = fmt::format(
          "is the same all along {0}, though gravity (fluid.acceleration) acts that way, so fluid "
          "falls through the face; add the hydrostatic \"{1:.9g} * {0}\" to it and to "
          "fluid.initial_pressure, or leave out that part of the acceleration, which changes only "
          "the pressure",
          "xyz"[axis], settings.density * settings.acceleration[axis]);
      const double fall = std::min(std::sqrt(head), head * height / (30 * settings.viscosity));
      if (mach_number(settings, fall) > 0.5) deck.refuse(key, problem_text);
      warnings.push_back(deck.quote(key) + " " + problem_text);
    }
  }
  return warnings;
}

}  // namespace kernos::lbm
