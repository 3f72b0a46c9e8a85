#include "kernos/cases/lbm/surfaces.hpp"

#include <fmt/format.h>

#include <cstring>

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

using cases::Json;

// 0 where the shear keeps its direction, and 1/2 where it goes to and fro alike.
double oscillatory_index(const WallValues& means) {
  return means.shear_size > 0 ? std::max(1 - norm(means.shear) / means.shear_size, 0.0) / 2 : 0;
}

struct Spread {
  double area = 0, shear = 0, most_shear = 0, oscillation = 0, y_plus = 0;

  Json of_shear() const {
    return {{"mean", shear / area}, {"max", std::max(most_shear, shear / area)}};
  }
};

// By body. The wall's corner with an opening has peaks that are not the flow's.
std::vector<Spread> spreads_of(const SurfaceNet& net, const std::vector<WallValues>& at_points,
                               const Settings& settings) {
  std::vector<Spread> spreads(settings.bodies.size());
  const std::vector<WallValues> values = net.at_corners(at_points);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const SurfaceNet::Corner& corner = net.corners()[k];
    Spread& spread = spreads[corner.body];
    spread.area += corner.area;
    spread.shear += corner.area * values[k].shear_size;
    const auto is_near = [&](const Opening& opening) {
      return opening.is_near(corner.at, 3 * settings.grid.spacing[0]);
    };
    if (std::ranges::none_of(settings.openings, is_near))
      spread.most_shear = std::max(spread.most_shear, values[k].shear_size);
    spread.y_plus += corner.area * values[k].y_plus;
    spread.oscillation += corner.area * oscillatory_index(values[k]);
  }
  return spreads;
}

template <class ValueOf>
io::Surface::Field field_of(const std::string& name, const std::vector<WallValues>& at_corners,
                            const ValueOf& value_of) {
  io::Surface::Field field{name, std::ssize(value_of(WallValues{})), {}};
  for (const WallValues& values : at_corners) {
    for (const double value : value_of(values)) field.values.push_back(static_cast<float>(value));
  }
  return field;
}

}  // namespace

double memory_for_surfaces(const Problem& problem, const Links& links) {
  std::int64_t count = 0;
  for (int body = 0; body < std::ssize(problem.wants_surface); ++body) {
    if (problem.wants_surface[body])
      visit_axis_links(links, body, [&](const Link& /*any*/) { ++count; });
  }
  return WallGauge::bytes_per_point * static_cast<double>(count);
}

void warn_of_coarse_walls(const Problem& problem, cases::Report& report) {
  for (const std::string& name : problem.bodies.names) {
    const double y_plus = report.results["bodies"][name].value("y_plus", 0.0);
    if (y_plus <= 5) continue;
    report.warnings.emplace(
        "y_plus",
        fmt::format("the cells at '{}' have a mean y+ of {:.2g}, too coarse for its shear stress "
                    "and friction; refine to below 5, or set output.surfaces = false",
                    name, y_plus));
  }
}

Surfaces::Surfaces(const Problem& problem, const Obstacles& obstacles, const Solver& solver,
                   const Json& saved)
    : Surfaces(problem, obstacles,
               find_wall_points(problem.settings, obstacles, problem.wants_surface), solver) {
  // A restart may have changed output.surfaces.
  if (saved.is_object() && saved.at("points") == net_.points().size())
    saved.at("samples").get_to(samples_);
}

Surfaces::Surfaces(const Problem& problem, const Obstacles& obstacles,
                   const std::vector<WallPoint>& points, const Solver& solver)
    : problem_(problem),
      solver_(solver),
      gauge_(problem.settings, solver, points),
      net_(problem.grid, points),
      moving_(problem, obstacles) {}

Json Surfaces::save() const { return {{"points", net_.points().size()}, {"samples", samples_}}; }

std::vector<FieldAccess> Surfaces::state() {
  if (samples_ == 0) return {};
  const auto all = std::make_shared<std::vector<WallValues>>(net_.gathered(gauge_.means()));
  return {{"mean_surface", Element::float64, sizeof(WallValues) / sizeof(double),
           [all](const Box& box, void* target) {
             std::memcpy(target, &(*all)[box.low[0]], box.size() * sizeof(WallValues));
           },
           [all](const Box& box, const void* source) {
             std::copy_n(static_cast<const WallValues*>(source), box.size(), &(*all)[box.low[0]]);
           },
           [this, all] { gauge_.set_means(net_.own_part(*all)); },
           Box{{}, {std::ssize(*all), 1, 1}}, true}};
}

void Surfaces::add_parts(int body, Json& entry) const {
  const geometry::Mesh* const mesh = problem_.bodies.shapes[body].mesh();
  if (mesh == nullptr || problem_.bodies.shapes[body].moves) return;
  std::vector<std::string> names = mesh->part_names();
  if (std::ssize(names) - std::ranges::count(names, "") < 2) return;
  // Lids have no names, and holes no part.
  const std::vector<Vector3> forces = solver_.part_forces(body);
  Vector3 on_holes = forces.back();
  entry["parts"] = Json::object();
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (names[k].empty()) on_holes = plus(on_holes, forces[k]);
    if (!names[k].empty())
      cases::append(entry["parts"], names[k],
                    {{"force", cases::leading(forces[k], problem_.grid)}});
  }
  if (!mesh->is_closed()) entry["force_on_holes"] = cases::leading(on_holes, problem_.grid);
}

Json Surfaces::results(const std::vector<Load>& loads) const {
  const Grid& grid = problem_.grid;
  const std::vector<WallValues> now = net_.gathered(gauge_.now());
  std::vector<Vector3> pressing(loads.size());
  for (std::size_t k = 0; k < now.size(); ++k) {
    const WallPoint& point = net_.points()[k];
    pressing[point.body][axis_of(point.face)] += (is_high(point.face) ? 1 : -1) *
                                                 (now[k].pressure - solver_.base_pressure()) *
                                                 grid.cell_volume() / grid.spacing[0];
  }
  const std::vector<Spread> spreads = spreads_of(net_, now, problem_.settings);
  const std::vector<Spread> means =
      samples_ > 0 ? spreads_of(net_, net_.gathered(gauge_.means()), problem_.settings) : spreads;
  Json bodies = Json::object();
  for (int body = 0; body < std::ssize(loads); ++body) {
    Json& entry = bodies[problem_.bodies.names[body]] = Json::object();
    if (spreads[body].area > 0) {
      entry = {{"area", spreads[body].area},
               {"shear_stress", spreads[body].of_shear()},
               {"y_plus", spreads[body].y_plus / spreads[body].area},
               {"pressure_force", cases::leading(pressing[body], grid)},
               {"friction_force", cases::leading(minus(loads[body].force, pressing[body]), grid)}};
    }
    if (spreads[body].area > 0 && samples_ > 0) {
      entry["mean_shear_stress"] = means[body].of_shear();
      entry["oscillatory_shear_index"] = means[body].oscillation / means[body].area;
    }
    add_parts(body, entry);
  }
  return bodies;
}

void Surfaces::add_fields(const std::string& prefix, const std::vector<WallValues>& at_corners,
                          io::Surface& surface) const {
  const auto add = [&](const char* name, const auto& value_of) {
    surface.fields.push_back(field_of(prefix + name, at_corners, value_of));
  };
  add("pressure", [](const WallValues& at) { return std::array{at.pressure}; });
  add("wall_shear_stress", [](const WallValues& at) { return at.shear; });
  add("shear_stress", [](const WallValues& at) { return std::array{at.shear_size}; });
  add("y_plus", [](const WallValues& at) { return std::array{at.y_plus}; });
  const std::optional<double> speed = problem_.reference.velocity;
  if (!speed) return;
  const double dynamic = problem_.settings.density * *speed * *speed / 2;
  const double base = Units(problem_.settings).base_pressure;
  add("cp", [&](const WallValues& at) { return std::array{(at.pressure - base) / dynamic}; });
}

std::optional<io::Surface> Surfaces::surface() const {
  const bool has_walls = !net_.points().empty();
  if (has_walls ? !solver_.knows_stresses() : moving_.is_empty()) return std::nullopt;
  io::Surface surface = has_walls ? at_rest() : io::Surface{};
  if (!moving_.is_empty()) moving_.add_to(surface, solver_.motions());
  return surface;
}

io::Surface Surfaces::at_rest() const {
  io::Surface surface;
  surface.quads = net_.quads();
  for (const SurfaceNet::Corner& corner : net_.corners())
    surface.corners.insert(surface.corners.end(), corner.at.begin(), corner.at.end());
  for (const WallPoint& point : net_.points()) {
    surface.bodies.push_back(point.body + 1);
    surface.parts.push_back(point.part == geometry::Wall::no_part ? -1 : point.part);
  }
  add_fields("", net_.at_corners(net_.gathered(gauge_.now())), surface);
  if (samples_ == 0) return surface;
  const std::vector<WallValues> means = net_.at_corners(net_.gathered(gauge_.means()));
  add_fields("mean_", means, surface);
  surface.fields.push_back(field_of("oscillatory_shear_index", means, [](const WallValues& at) {
    return std::array{oscillatory_index(at)};
  }));
  return surface;
}

}  // namespace kernos::lbm
