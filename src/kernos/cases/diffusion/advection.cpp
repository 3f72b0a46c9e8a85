#include "kernos/cases/diffusion/advection.hpp"

#include <fmt/format.h>

#include "kernos/cases/diffusion/flow_file.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/plots/plots.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

// The projection would quietly stop such a flow.
void refuse_blocked_flow(const deck::Deck& deck, const Keys& keys, const Settings& settings,
                         const Advection& advection) {
  const Grid& grid = settings.grid;
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    const auto is_on_face = [&](const Port& port) {
      return grid.cells_on(face).contains(port.cell);
    };
    if (settings.passes_flow(face) || ranks::any(std::ranges::any_of(advection.ports, is_on_face)))
      continue;
    std::array<double, 2> normal_and_speed{};
    visit_cells(grid.cells_on(face), [&](const Index3& cell) {
      if (settings.medium.label(cell) != 0) return;
      const Vector3 velocity = advection.at(grid, cell);
      normal_and_speed[0] += velocity[axis_of(face)];
      normal_and_speed[1] += norm(velocity);
    });
    ranks::sum(normal_and_speed);
    if (std::abs(normal_and_speed[0]) <= 0.3 * normal_and_speed[1]) continue;
    deck.refuse(keys.scene.face_type[face_names[face]].path,
                "is a wall to the flow, which crosses it; make it \"inflow\", \"outflow\", "
                "\"value\" or \"periodic\"");
  }
}

}  // namespace

void read_advection(deck::Deck& deck, const Keys& keys, Problem& problem) {
  Settings& settings = problem.settings;
  if (!deck.has("advection")) {
    for (int face = 0; face < face_count; ++face) {
      if (settings.faces[face].kind < FaceKind::inflow) continue;
      deck.refuse(keys.scene.face_type[face_names[face]].path,
                  "needs a flow; give advection.velocity or advection.file");
    }
    return;
  }
  if (settings.has_axes())
    deck.refuse("advection", "has no place in this mode, which is for a medium at rest");
  if (settings.raw_weights || settings.medium.capacity_field ||
      settings.medium.materials[0].stores_unevenly())
    deck.refuse("advection", "needs a material with one capacity for the whole fluid");
  Advection& advection = settings.advection.emplace();
  advection.scale = deck.get(keys.velocity_scale);
  if (deck.has(keys.velocity_field.file.path)) {
    if (deck.has(keys.velocity.path))
      deck.refuse(keys.velocity.path, "and advection.file both give the flow; remove one");
    read_flow_file(deck, keys, problem);
  } else {
    advection.velocity = cases::read_vector(deck, keys.velocity, settings.grid.dimensions);
    for (const Formula& component : advection.velocity) {
      if (component.varies_in_time())
        deck.refuse(keys.velocity.path, "depends on t, but the flow must be steady");
      cases::value_range(deck, keys.velocity.path, component, settings.grid, {}, 0,
                         [&](const Index3& cell) { return settings.medium.label(cell) == 0; });
    }
  }
  refuse_blocked_flow(deck, keys, settings, advection);
}

void draw_breakthrough(const io::Path& path, const cases::Pictures& pictures,
                       const io::History::Table& history) {
  io::Panel panel{{"value in the flow", pictures.slice.quantity.unit}, {}};
  for (const std::string_view face : face_names) {
    const auto column = history.find(fmt::format("faces.{}.value", face));
    if (column != history.end()) panel.curves.push_back({std::string(face), column->second});
  }
  for (const auto& [name, values] : history) {
    if (name.starts_with("openings.") && name.ends_with(".value"))
      panel.curves.push_back({name.substr(9, name.size() - 15), values});
  }
  if (panel.curves.empty()) return;
  io::replace_text(path,
                   io::plot_curves({"t", pictures.units.time}, history.at("time"), {panel}, 0));
}

}  // namespace kernos::diffusion
