#include "kernos/cases/lbm/openings.hpp"

#include "kernos/cases/fields/grid_fields.hpp"

#include <fmt/format.h>

#include <numbers>

#include "kernos/cases/lbm/description.hpp"
#include "kernos/geometry/runs.hpp"
#include "kernos/lbm/openings/section.hpp"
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
Balance inflow_of(const std::function<double(double)>& inward_at, bool varies, double end) {
  const int moments = varies ? 67 : 1;
  Balance means;
  for (int k = 0; k < moments; ++k) {
    // Uneven moments keep in step with no period.
    const double inward = inward_at(end * std::fmod(0.5 + k * std::numbers::phi, 1)) / moments;
    means = {means.net + inward, means.gross + std::abs(inward)};
  }
  return means;
}

Balance through_face(const Settings& settings, int face, const Index3& cell, double end) {
  if (settings.faces[face].kind == FaceKind::pressure) return {0, 0, 1};
  const Formula& speed = settings.faces[face].velocity[axis_of(face)];
  Vector3 at = settings.grid.centre(cell);
  at[axis_of(face)] = settings.grid.face_position(face);
  return inflow_of([&](double time) { return is_high(face) ? -speed(at, time) : speed(at, time); },
                   speed.varies_in_time(), end);
}

// As a speed through the face of a cell.
Balance through_link(const Settings& settings, const Link& link, const OpeningLink& place,
                     double end) {
  const Opening& opening = settings.openings[place.opening];
  if (opening.sets_pressure()) return {0, 0, 1};
  const Vector3 share =
      times(as_vector(link.velocity),
            -6 * weight_of(settings.lattice, directions_of(settings.lattice)[link.direction]));
  const double face_area = settings.grid.cell_volume() / settings.grid.spacing[0];
  const auto inward_at = [&](double time) {
    double speed = dot(share, place.normal) * place.speed * opening.flow_rate({}, time) / face_area;
    for (int axis = 0; axis < 3; ++axis)
      speed += share[axis] * opening.velocity[axis](place.at, time);
    return speed;
  };
  return inflow_of(inward_at, true, end);
}

// By the connected parts of the fluid. Those that ranks share count on the first.
std::vector<Balance> balances_of(const Problem& problem, const Obstacles& obstacles) {
  const Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  geometry::Runs runs(grid, obstacles.labels.view());
  geometry::PartNumbers numbers(runs.joints());
  std::vector<Balance> balances(numbers.shared());
  const double end = static_cast<double>(problem.steps) * Units(settings).time;
  const auto add = [&](const Box& cells, const std::function<Balance(const Index3&)>& balance_at) {
    std::vector<std::int64_t> parts(cells.size());
    runs.list_parts(cells, parts.data());
    for (std::int64_t k = 0; k < cells.size(); ++k) {
      if (parts[k] == geometry::no_part) continue;
      const std::int64_t number = numbers(parts[k]);
      balances.resize(numbers.count());
      const Balance own = balance_at(cells.cell_at(k));
      Balance& all = balances[number];
      all = {all.net + own.net, all.gross + own.gross, all.outlet_cells + own.outlet_cells};
    }
  };
  for (int face = 0; face < face_count; ++face) {
    if (!settings.faces[face].is_open()) continue;
    add(grid.cells_on(face),
        [&](const Index3& cell) { return through_face(settings, face, cell, end); });
  }
  const Links& links = obstacles.links;
  const Layout layout(grid, bytes_of(settings.precision));
  for (std::size_t k = 0; k < links.at_openings.size(); ++k) {
    const Link& link = links.list[links.thin_start.back() + k];
    const Index3 cell = layout.cell_at(link.fluid);
    add({cell, shifted(cell, {1, 1, 1})}, [&](const Index3& /*same*/) {
      return through_link(settings, link, links.at_openings[k], end);
    });
  }
  for (std::int64_t k = 0; k < numbers.shared(); ++k) {
    std::array sums{balances[k].net, balances[k].gross, balances[k].outlet_cells};
    ranks::sum(sums);
    balances[k] = ranks::is_first() ? Balance{sums[0], sums[1], sums[2]} : Balance{};
  }
  return balances;
}

}  // namespace

std::optional<std::string> find_trapped_inflow(const Problem& problem, const Obstacles& obstacles) {
  const Settings& settings = problem.settings;
  const auto outlets = std::ranges::count(settings.faces, FaceKind::pressure, &Face::kind) +
                       std::ranges::count_if(settings.openings, &Opening::sets_pressure);
  const auto open =
      std::ranges::count_if(settings.faces, &Face::is_open) + std::ssize(settings.openings);
  if (open == outlets || (settings.bodies.empty() && outlets > 0)) return std::nullopt;
  // A piston that goes to and fro need not end where it began.
  const double slack = settings.boundaries_vary() ? 0.3 : 0.02;
  std::array<double, 2> trapped_and_all{};
  for (const Balance& part : balances_of(problem, obstacles)) {
    if (part.outlet_cells == 0 && std::abs(part.net) > slack * part.gross)
      trapped_and_all[0] += std::abs(part.net);
    trapped_and_all[1] += part.gross;
  }
  ranks::sum(trapped_and_all);
  if (!(trapped_and_all[0] > 1e-3 * trapped_and_all[1])) return std::nullopt;
  return fmt::format(
      "{:.3g}% of the flow through the inlets has no path to or from an outlet, so the "
      "fluid is compressed or drained without end and is never steady; {}",
      100 * trapped_and_all[0] / trapped_and_all[1],
      outlets == 0 ? R"(make a face "pressure" or "outflow", or add such an opening)"
                   : "open a way through the bodies, or leave room between them and the inlet");
}

void refuse_blind_openings(const deck::Deck& deck, const Problem& problem, const Links& links) {
  const Settings& settings = problem.settings;
  for (std::size_t k = 0; k < settings.openings.size(); ++k) {
    const Opening& opening = settings.openings[k];
    const auto carries = [&](const OpeningLink& link) {
      return link.opening == static_cast<int>(k) &&
             (opening.kind != OpeningKind::flow_rate || link.speed > 0);
    };
    if (!ranks::any(std::ranges::any_of(links.at_openings, carries))) {
      deck.refuse(key_of(opening, k),
                  "is reached by no fluid cell; it must be wider than a cell, face the fluid, and "
                  "lie in the domain or on a face that is a still wall");
    }
    const double cells =
        opening.section == nullptr
            ? HUGE_VAL
            : opening.section->area() * settings.grid.spacing[0] / settings.grid.cell_volume();
    if (cells < (settings.grid.dimensions == 2 ? 4 : 12) && opening.place != Opening::Place::face) {
      deck.warn(fmt::format(
          "{} is under four cells across, so its pressure and flow are rough; refine the grid",
          deck.quote(key_of(opening, k))));
    }
  }
}

double mean_pressure_on(const Settings& settings, int face, double time) {
  const Formula& pressure = settings.faces[face].pressure;
  const Region region = cases::region_of(settings.grid, face);
  Box points{{}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis)
    points.high[axis] = pressure.varies_along(axis) && axis != axis_of(face) ? 16 : 1;
  double sum = 0;
  visit_cells(points, [&](const Index3& index) {
    Vector3 at{};
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = std::lerp(
          region[axis].low, region[axis].high,
          (static_cast<double>(index[axis]) + 0.5) / static_cast<double>(points.high[axis]));
    }
    sum += pressure(at, time);
  });
  return sum / static_cast<double>(points.size());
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

std::optional<FieldAccess> mark_openings(const Settings& settings) {
  const auto count =
      std::min<std::int64_t>(255, std::ranges::count_if(settings.openings, [](const Opening& own) {
                               return own.place != Opening::Place::face;
                             }));
  if (count == 0) return std::nullopt;
  return cases::byte_field("opening", [&settings, count](const Index3& cell) {
    for (int k = 0; k < count; ++k) {
      if (settings.openings[k].is_near(settings.grid.centre(cell), 2 * settings.grid.spacing[0]))
        return k + 1;
    }
    return 0;
  });
}

}  // namespace kernos::lbm
