#include "kernos/cases/two_fluids/problem.hpp"

#include <fmt/format.h>

#include "kernos/cases/two_fluids/time_step.hpp"
#include "kernos/lbm/units.hpp"

namespace kernos::two_fluids {
namespace {

[[noreturn]] void refuse(const deck::Deck& deck, const std::string& path,
                         std::string_view way_out) {
  deck.refuse(path, fmt::format("does not go with [second_fluid]; {}", way_out));
}

// The two fluids have one collision and one lattice of their own.
void refuse_other_methods(deck::Deck& deck, const lbm::Keys& keys, Precision precision) {
  if (precision == Precision::float16) refuse(deck, "precision", "use \"single\"");
  for (const std::string& path :
       std::vector<std::string>{"heat", "average", keys.initial_file.path, keys.collision.path,
                                keys.lattice.path, keys.magic.path, keys.equilibrium.path}) {
    if (deck.has(path)) refuse(deck, path, "remove it");
  }
  if (deck.has(keys.walls.path) && deck.get(keys.walls) == "curved")
    refuse(deck, keys.walls.path, "its walls are a \"staircase\"");
  if (!deck.get(keys.viscosity).is_constant()) refuse(deck, keys.viscosity.path, "give one number");
}

void refuse_other_scenes(const deck::Deck& deck, const lbm::Keys& keys, const Problem& problem) {
  const lbm::Settings& flow = problem.settings;
  if (std::ranges::any_of(flow.accelerations(), &Formula::varies_in_space))
    refuse(deck, keys.acceleration.path, "let it depend on t alone");
  for (int face = 0; face < face_count; ++face) {
    if (problem.face_types[face] == "outflow" || problem.face_types[face] == "windkessel")
      refuse(deck, keys.scene.face_type[face_names[face]].path, "use \"pressure\"");
  }
  for (std::size_t k = 0; k < flow.openings.size(); ++k) {
    if (flow.openings[k].kind == lbm::OpeningKind::windkessel)
      refuse(deck, keys.openings.type[k].path, "use \"pressure\"");
  }
  for (std::size_t k = 0; k < flow.bodies.size(); ++k) {
    if (flow.bodies[k].moves()) {
      deck.refuse(cases::entry_path(k),
                  "moves or slides, which does not go with [second_fluid]; keep it at rest");
    }
  }
}

void refuse_other_outputs(deck::Deck& deck, const lbm::OutputKeys& keys) {
  for (const Key<bool>& key : {keys.vorticity, keys.q_criterion, keys.surfaces}) {
    if (deck.find(key).value_or(false)) refuse(deck, key.path, "remove it");
  }
  if (deck.find(keys.slice_field) == "vorticity") refuse(deck, keys.slice_field.path, "remove it");
}

std::optional<double> read_angle(deck::Deck& deck, const Key<double>& key) {
  const std::optional<double> angle = deck.find(key);
  if (angle && !(*angle >= 30 && *angle <= 150))
    deck.refuse(key.path,
                "must be from 30 to 150 degrees; a flatter film is thinner than the grid");
  return angle;
}

std::vector<double> read_angles(deck::Deck& deck, const Keys& keys, const Problem& problem) {
  const double usual = read_angle(deck, keys.contact_angle).value();
  std::vector<double> angles(face_count, usual);
  for (int face = 0; face < face_count; ++face) {
    if (problem.face_types[face] == "wall")
      angles[face] = read_angle(deck, keys.face_angle[face_names[face]]).value_or(usual);
  }
  for (std::size_t k = 0; k < problem.settings.bodies.size(); ++k)
    angles.push_back(read_angle(deck, keys.body_angle[k]).value_or(usual));
  return angles;
}

std::vector<std::optional<Formula>> read_fractions(deck::Deck& deck, const Keys& keys,
                                                   const Problem& problem) {
  const lbm::Settings& flow = problem.settings;
  const double end = static_cast<double>(problem.steps) * lbm::Units(flow).time;
  const auto read = [&](const Key<Formula>& key, bool sets_pressure, std::optional<int> face) {
    std::optional<Formula> given = deck.find(key);
    if (!given) return sets_pressure ? std::nullopt : std::optional<Formula>(0);
    const auto [least, greatest] = cases::value_range(deck, key.path, *given, flow.grid, face, end);
    if (least < 0 || greatest > 1) deck.refuse(key.path, "must stay between 0 and 1");
    return given;
  };
  std::vector<std::optional<Formula>> fractions(face_count);
  for (int face = 0; face < face_count; ++face) {
    if (flow.is_boundary(face) && flow.faces[face].is_open()) {
      fractions[face] = read(keys.face_fraction[face_names[face]],
                             flow.faces[face].kind == lbm::FaceKind::pressure, face);
    }
  }
  for (std::size_t k = 0; k < flow.openings.size(); ++k) {
    const lbm::Opening& opening = flow.openings[k];
    fractions.push_back(
        read({lbm::key_of(opening, k) + ".fraction"}, opening.sets_pressure(), std::nullopt));
  }
  return fractions;
}

SecondFluid read_second_fluid(deck::Deck& deck, const Keys& keys, const Problem& problem) {
  SecondFluid second{deck.get(keys.density),     deck.get(keys.viscosity),
                     deck.get(keys.tension),     deck.find(keys.initial),
                     deck.find(keys.saturation), read_angles(deck, keys, problem)};
  cases::peak_value(deck, keys.initial.path, second.initial.value_or(0), problem.grid, {}, 0);
  if (second.saturation && !(*second.saturation >= 0 && *second.saturation <= 1))
    deck.refuse(keys.saturation.path, "must be from 0 to 1");
  return second;
}

}  // namespace

Problem read_problem(deck::Deck& deck, const lbm::Keys& keys, const cases::Context& context) {
  refuse_other_methods(deck, keys, context.precision);
  Problem problem;
  static_cast<lbm::Problem&>(problem) = lbm::read_flow_scene(deck, keys, context);
  refuse_other_scenes(deck, keys, problem);
  lbm::Settings& flow = problem.settings;
  flow.lattice = flow.grid.dimensions == 2 ? lbm::LatticeKind::d2q9 : lbm::LatticeKind::d3q19;
  flow.curved_walls = false;
  flow.viscosity = deck.get(keys.viscosity)({}, 0);
  if (deck.has(keys.gravity.path))
    flow.gravity = cases::read_vector(deck, keys.gravity, flow.grid.dimensions);
  problem.second = read_second_fluid(deck, keys.second_fluid, problem);
  choose_time_step(deck, keys, problem);
  refuse_other_outputs(deck, keys.outputs);
  lbm::read_run(deck, keys, problem);
  problem.second.fractions = read_fractions(deck, keys.second_fluid, problem);
  return problem;
}

}  // namespace kernos::two_fluids
