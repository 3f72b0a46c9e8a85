#include "kernos/cases/lbm/permeability.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/lbm/openings.hpp"
#include "kernos/geometry/percolation.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

bool has_pressure_faces(const Settings& settings, int axis) {
  return settings.faces[2 * axis].kind == FaceKind::pressure &&
         settings.faces[2 * axis + 1].kind == FaceKind::pressure;
}

double drive_along(const Settings& settings, int axis, double time) {
  const double drop = has_pressure_faces(settings, axis)
                          ? mean_pressure_on(settings, 2 * axis, time) -
                                mean_pressure_on(settings, 2 * axis + 1, time)
                          : 0;
  return settings.acceleration[axis] + drop / (settings.density * settings.grid.length(axis));
}

double time_of(const Settings& settings, const Solver& solver) {
  return static_cast<double>(solver.step()) * Units(settings).time;
}

std::optional<double> number_at(const cases::Json& results, const char* path) {
  const cases::Json::json_pointer pointer(path);
  return results.contains(pointer) && results[pointer].is_number()
             ? std::optional(results[pointer].get<double>())
             : std::nullopt;
}

}  // namespace

Darcy::Darcy(const Problem& problem, const geometry::Labels& labels) : problem_(problem) {
  find_axes(labels);
  find_sample();
}

// Walls hold a force across them, so that is no drive.
void Darcy::find_axes(const geometry::Labels& labels) {
  const Grid& grid = settings_.grid;
  std::vector<std::string> reasons;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const Face& low = settings_.faces[2 * axis];
    const Face& high = settings_.faces[2 * axis + 1];
    const bool varies =
        has_pressure_faces(settings_, axis) && (low.varies_in_time() || high.varies_in_time());
    if (!varies && drive_along(settings_, axis, 0) == 0) continue;
    is_driven_ = true;
    if (!grid.periodic[axis] && (!low.is_open() || !high.is_open())) {
      reasons.push_back(fmt::format("a face closes {} (make both periodic or open)", "xyz"[axis]));
    } else if (!geometry::percolates(grid, labels, axis)) {
      reasons.push_back(fmt::format(
          "the fluid does not percolate along {}: no path of fluid cells leads {}", "xyz"[axis],
          grid.periodic[axis] ? "round the periodic domain" : "from face to face"));
    } else {
      passes_[axis] = true;
    }
  }
  // Gravity across a flow that something else drives asks for no permeability.
  if (is_driven_ && passes_ == std::array<bool, 3>{} && !why_missing(0))
    blockage_ = fmt::format("the permeability is 0 because {}", fmt::join(reasons, ", and "));
}

void Darcy::find_sample() {
  const Box domain = settings_.grid.domain();
  Box around{domain.high, domain.low};
  for (const Body& body : settings_.bodies) {
    const auto* image = std::get_if<geometry::Shared<geometry::Voxels>>(&body.shape.form);
    for (int axis = 0; axis < 3 && image != nullptr; ++axis) {
      around.low[axis] = std::min(around.low[axis], (*image)->whole.low[axis]);
      around.high[axis] = std::max(around.high[axis], (*image)->whole.high[axis]);
    }
  }
  around = overlap(around, domain);
  if (around.size() > 0 && around != domain) sample_ = around;
}

Vector3 Darcy::drive_at(double time) const {
  Vector3 drive{};
  for (int axis = 0; axis < 3; ++axis)
    drive[axis] = passes_[axis] ? drive_along(settings_, axis, time) : 0;
  return drive;
}

std::optional<std::string> Darcy::why_missing(double time) const {
  const auto moves = [](const Face& face) {
    return !std::ranges::all_of(face.velocity, &Formula::is_zero);
  };
  if (std::ranges::any_of(settings_.faces, moves) ||
      std::ranges::any_of(settings_.bodies, &Body::moves))
    return "a given velocity drives the flow too, so the force on it is not known";
  if (settings_.is_buoyant) return "buoyancy drives the flow too";
  if (!settings_.openings.empty()) return "the flow passes through openings too";
  if (settings_.viscosity_law) return "the viscosity is not constant";
  if (settings_.acceleration_formula) return "the acceleration is not constant";
  if (passes_ == std::array<bool, 3>{}) return std::nullopt;
  const Vector3 drive = drive_at(time);
  const auto differs = [&](double share) {
    return norm(minus(drive_at(share * time), drive)) > 1e-3 * norm(drive);
  };
  if (norm(drive) == 0 || differs(0.83) || differs(0.94))
    return "the pressures have not been constant for the last sixth of the run";
  return std::nullopt;
}

// Between the mean pressures just outside the sample's ends, or else just inside them.
std::optional<double> Darcy::sample_permeability(const Solver& solver,
                                                 const FlowMeans& inside) const {
  const Grid& grid = settings_.grid;
  const Box sample = sample_.value_or(Box{});
  const double time = time_of(settings_, solver);
  const int axis =
      main_axis_of(norm(drive_at(time)) > 0 ? drive_at(time) : problem_.reference.drag);
  double cells = static_cast<double>(sample.extent(axis));
  std::array<double, 2> pressures{};
  const bool has_ends = !grid.periodic[axis] || sample.extent(axis) < grid.cells[axis];
  for (int side = 0; side < 2 && has_ends; ++side) {
    Box layer = sample;
    layer.low[axis] = side == 0 ? sample.low[axis] - 1 : sample.high[axis];
    layer.low = grid.wrapped(layer.low);
    if (!grid.domain().contains(layer.low) &&
        settings_.faces[2 * axis + side].kind == FaceKind::pressure) {
      pressures[side] = mean_pressure_on(settings_, 2 * axis + side, time);
      continue;
    }
    if (!grid.domain().contains(layer.low)) cells -= 0.5;
    layer.low[axis] = std::clamp<std::int64_t>(layer.low[axis], 0, grid.cells[axis] - 1);
    layer.high[axis] = layer.low[axis] + 1;
    pressures[side] = solver.means_in(layer).pressure;
  }
  const double drive =
      settings_.acceleration[axis] +
      (pressures[0] - pressures[1]) / (settings_.density * cells * grid.spacing[0]);
  if (blockage_) return 0;
  if (drive == 0 || settings_.viscosity_law || settings_.acceleration_formula) return std::nullopt;
  return settings_.viscosity * inside.velocity[axis] * inside.cells /
         static_cast<double>(sample.size()) / drive;
}

void Darcy::add_results(const Solver& solver, const Vector3& mean_velocity,
                        cases::Report& report) const {
  if (is_driven_) {
    const double time = time_of(settings_, solver);
    const Vector3 drive = drive_at(time);
    const std::optional<std::string> reason = why_missing(time);
    std::optional<double> permeability;
    if (!reason)
      permeability =
          blockage_ ? 0 : settings_.viscosity * dot(mean_velocity, drive) / dot(drive, drive);
    report.columns.push_back({"permeability", permeability});
    report.results["permeability"] = cases::or_null(permeability);
    report.results["percolates"] = passes_ != std::array<bool, 3>{};
    if (reason) report.results["permeability_missing"] = *reason;
    if (reason && !settings_.bodies.empty())
      report.conclusions.push_back("there is no permeability, because " + *reason);
  }
  if (!sample_) return;
  const FlowMeans inside = solver.means_in(*sample_);
  const double porosity = inside.cells / static_cast<double>(sample_->size());
  const std::optional<double> permeability = sample_permeability(solver, inside);
  report.columns.push_back({"sample.permeability", permeability});
  report.results["sample"] = {{"porosity", porosity},
                              {"permeability", cases::or_null(permeability)}};
  if (!permeability) return;
  report.conclusions.push_back(
      fmt::format("the image alone, without the room around it, has the porosity {:.6g} and the "
                  "permeability {:.6g}",
                  porosity, *permeability));
}

void Darcy::add_warnings(const Solver& solver, cases::Report& report) const {
  const std::optional<double> of_domain = number_at(report.results, "/permeability");
  const double permeability =
      number_at(report.results, "/sample/permeability").value_or(of_domain.value_or(0));
  const FlowMeans whole = solver.means_in(settings_.grid.domain());
  if (settings_.bodies.empty() || !(permeability > 0) || norm(whole.velocity) == 0) return;
  if (settings_.precision == Precision::float16) {
    report.warnings["half permeability"] =
        "half precision loses the slow flow in pores, and the permeability may be off by tens of "
        "percent; use precision = \"single\"";
  }
  const FlowPattern pattern = solver.pattern_about(times(whole.velocity, 1 / norm(whole.velocity)));
  const double porosity = whole.cells / static_cast<double>(settings_.grid.domain().size());
  // Inertia acts only where the flow turns, so a straight channel may be as fast as it likes.
  const double pore = std::sqrt(12 * permeability / porosity);
  if (pattern.cross_speed * pore / settings_.viscosity > 0.7) {
    report.warnings["inertia"] = fmt::format(
        "at a Reynolds number of {:.3g} in the pores, inertia lowers the permeability, which is "
        "that of creeping flow; weaken the drive until it no longer changes",
        norm(whole.velocity) * pore / settings_.viscosity);
  }
  const double dissipation = settings_.viscosity * std::pow(porosity * norm(whole.velocity), 2) /
                             of_domain.value_or(permeability);
  const double share =
      std::max(pattern.narrow_share, std::min(pattern.narrow_dissipation / dissipation, 1.0));
  if (share > 0.15) {
    report.warnings["throats"] = fmt::format(
        "about {:.0f}% of the flow or its resistance lies in throats one or two cells wide, too "
        "narrow to resolve, so the permeability is rough; refine the grid or the image",
        100 * share);
  }
}

}  // namespace kernos::lbm
