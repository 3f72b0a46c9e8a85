#include "kernos/cases/heat/problem.hpp"

#include <fmt/format.h>

#include "kernos/cases/diffusion/laws.hpp"
#include "kernos/cases/diffusion/medium.hpp"
#include "kernos/diffusion/time_step.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::heat {
namespace {

// Heat needs cells in a sheet, where a flow has only links.
cases::Scene scene_for_heat(deck::Deck& deck, const lbm::Keys& keys, const lbm::Problem& flow) {
  cases::Scene scene = static_cast<const cases::Scene&>(flow);
  const auto is_sheet = [](const geometry::Shape& shape) {
    return !shape.moves && shape.mesh() != nullptr &&
           shape.mesh()->filling() == geometry::Filling::sheet;
  };
  if (std::ranges::none_of(scene.bodies.shapes, is_sheet)) return scene;
  const cases::Scene layered = cases::read_scene(deck, keys.scene, geometry::Filling::layer);
  for (std::size_t k = 0; k < scene.bodies.shapes.size(); ++k) {
    if (is_sheet(scene.bodies.shapes[k])) scene.bodies.shapes[k] = layered.bodies.shapes[k];
  }
  return scene;
}

void refuse_what_cannot_carry(const deck::Deck& deck, const Keys& keys, const lbm::Settings& flow) {
  if (flow.precision == Precision::float16)
    deck.refuse("precision", "is too coarse for [heat]; use \"single\"");
  if (deck.entry_count("opening") > 0) {
    deck.refuse(
        "opening",
        "does not go with [heat]; let the flow pass through faces of the domain, or solve it "
        "first and give it to kernos-diffusion as advection.file");
  }
  for (std::size_t k = 0; k < flow.bodies.size(); ++k) {
    const std::string table = keys.medium.paths.table_of(k + 1);
    if (flow.bodies[k].motion && deck.has(table))
      deck.refuse(table, "is for bodies at rest; one that moves conducts as the fluid does");
  }
}

std::string read_face_type(deck::Deck& deck, const Keys& keys, const lbm::Problem& flow, int face) {
  const std::string_view name = face_names[face];
  const std::string& path = keys.face_type[name].path;
  const bool is_open = flow.settings.lets_flow_through(face);
  const std::string value_path = keys.medium.face_value[name].path;
  const bool has_value = deck.has(value_path);
  const std::optional<std::string> type = deck.find(keys.face_type[name]);
  if (!type && !is_open) return has_value ? "value" : "flux";
  if (!type && !has_value &&
      (flow.face_types[face] == "velocity" || flow.face_types[face] == "flow_rate"))
    deck.refuse(value_path,
                "is missing; give that of what flows in, or set its type to \"outflow\"");
  if (!type) return has_value ? "inflow" : "outflow";
  if (type != "value" && is_open != (type == "inflow" || type == "outflow")) {
    deck.refuse(path, is_open ? "is for a wall, and the flow passes this face; make it \"inflow\", "
                                "\"outflow\" or \"value\""
                              : "needs a face that the flow passes; make it \"value\", \"flux\" or "
                                "\"convection\"");
  }
  return *type;
}

// The least of the axes'. A law counts with its greatest conductivity.
double diffusivity_of(const diffusion::Settings& settings) {
  const diffusion::Material& fluid = settings.medium.materials[0];
  return *std::min_element(fluid.conductivity.begin(),
                           fluid.conductivity.begin() + settings.grid.dimensions) /
         fluid.capacity;
}

}  // namespace

diffusion::Problem read_problem(deck::Deck& deck, const lbm::Keys& keys, const lbm::Problem& flow,
                                const cases::Context& context) {
  refuse_what_cannot_carry(deck, keys.heat, flow.settings);
  diffusion::Problem problem;
  static_cast<cases::Scene&>(problem) = scene_for_heat(deck, keys, flow);
  diffusion::Settings& settings = problem.settings;
  settings.grid = flow.grid;
  settings.precision = context.precision;
  settings.dt = lbm::Units(flow.settings).time;
  problem.steps = flow.steps;
  diffusion::LiveFlow& live = settings.advection.emplace().live.emplace();
  diffusion::read_medium(deck, keys.heat.medium, context, problem);

  const diffusion::Material& fluid = settings.medium.materials[0];
  if (settings.medium.capacity_field || fluid.stores_unevenly())
    deck.refuse("heat", "needs one capacity for the whole fluid, and no melting in it");
  if (const double eddies = flow.settings.smagorinsky * flow.grid.spacing[0]; eddies > 0) {
    if (fluid.conductivity_law || fluid.takes_conductivity_field)
      deck.refuse(keys.smagorinsky.path, "needs a fluid whose own conductivity is a number");
    live.eddy_factor = eddies * eddies / deck.get(keys.heat.turbulent_prandtl);
    settings.medium.has_eddies = true;
  }
  for (int face = 0; face < face_count; ++face) {
    if (!flow.settings.is_boundary(face)) continue;
    if (flow.settings.lets_flow_through(face)) live.open_faces |= bit_of(face);
    diffusion::read_face(deck, keys.heat.medium, face, read_face_type(deck, keys.heat, flow, face),
                         problem);
  }
  diffusion::finish_medium(deck, keys.heat.medium, true, problem);
  diffusion::check_formulas(deck, problem);
  return problem;
}

Coupling read_coupling(deck::Deck& deck, const Keys& keys, const diffusion::Problem& problem) {
  Coupling coupling{deck.get(keys.every)};
  if (coupling.every > 100) deck.refuse(keys.every.path, "must be 100 or less");
  const auto [background, start, levels] = diffusion::named_values(deck, problem);
  coupling.has_levels = levels.least <= levels.greatest;
  // A start only counts where nothing else sets a span.
  coupling.span = levels.greatest > levels.least ? levels.greatest - levels.least
                                                 : std::max(start.greatest, levels.greatest) -
                                                       std::min(start.least, levels.least);
  const std::optional<double> expansion = deck.find(keys.expansion);
  if (!expansion) return coupling;
  coupling.expansion = *expansion;
  coupling.reference =
      deck.find(keys.reference).value_or((background.least + background.greatest) / 2);
  return coupling;
}

double prandtl_number(const lbm::Problem& flow, const diffusion::Settings& settings) {
  return flow.settings.viscosity / diffusivity_of(settings);
}

double rayleigh_number(const lbm::Problem& flow, const diffusion::Settings& settings,
                       double expansion) {
  return norm(flow.settings.gravity) * std::abs(expansion) * std::pow(flow.reference.length, 3) /
         (flow.settings.viscosity * diffusivity_of(settings));
}

void describe(const lbm::Problem& flow, const diffusion::Settings& settings,
              const Coupling& coupling, cases::Plan& plan) {
  std::string numbers = fmt::format("heat: Prandtl number {:.4g}", prandtl_number(flow, settings));
  if (const double each = rayleigh_number(flow, settings, coupling.expansion); each > 0) {
    numbers += fmt::format(", Rayleigh number {:.6g} on length {:g} and a difference of {:g}",
                           each * (coupling.span > 0 ? coupling.span : 1), flow.reference.length,
                           coupling.span > 0 ? coupling.span : 1);
  }
  plan.description.push_back(numbers);
  const double layer =
      flow.reference.length / flow.grid.spacing[0] /
      std::pow(rayleigh_number(flow, settings, coupling.expansion) * coupling.span, 0.25);
  if (coupling.has_levels && layer < 0.9) {
    plan.warnings.push_back(
        fmt::format("the layers that buoyancy drives along walls are about {:.2g} cells thick, too "
                    "thin for the heat "
                    "that crosses them; refine the grid until they have two",
                    layer));
  }

  const double diffusive = diffusion::diffusive_limits(settings).monotone;
  const double advective = flow.grid.spacing[0] / (2 * flow.reference.top_speed);
  const double step = static_cast<double>(coupling.every) * settings.dt;
  const double parts = std::max(std::ceil(step / diffusive + step / advective), 1.0);
  plan.description.push_back(fmt::format(
      "heat: a step of {:.6g} for every {} of the flow, in about {:g} part{}; diffusion limits a "
      "part to {:.6g}, and {}",
      step, coupling.every, parts, parts == 1 ? "" : "s", diffusive,
      std::isfinite(advective)
          ? fmt::format("the speed {:.4g} to {:.6g}", flow.reference.top_speed, advective)
          : "the flow to half a cell over its speed"));
  if (step / diffusive < 100 * static_cast<double>(coupling.every)) return;
  plan.warnings.push_back(
      fmt::format("heat diffuses so fast that each step of the flow takes {:.3g} of its own, which "
                  "is slow; check "
                  "the units, or give a metal a value in place of its conductivity",
                  settings.dt / diffusive));
}

}  // namespace kernos::heat
