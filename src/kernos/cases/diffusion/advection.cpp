#include "kernos/cases/diffusion/advection.hpp"

#include <fmt/format.h>

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/formats/images/cell_file.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/plots/plots.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

io::Input snapshot_named(const io::Input& input) {
  if (input.array || !std::filesystem::is_directory(input.path)) return input;
  const auto snapshots = io::OutputFolder(input.path).snapshots();
  if (snapshots.empty()) throw InputError("the folder holds no snapshot; run kernos-lbm first");
  return snapshots.rbegin()->second;
}

// Throws unless the flow's cells are the deck's. Returns whether it has labels.
bool compare_snapshot(const io::Path& path, const Settings& settings) {
  const Grid& grid = settings.grid;
  bool has_labels = false;
  ranks::together([&] {
    const io::Hdf5File file(path, io::Hdf5File::Mode::read);
    has_labels = file.has_dataset("label");
    const std::vector<double> spacing = file.numbers_attribute("spacing");
    for (int axis = 0; axis < grid.dimensions && spacing.size() == 3; ++axis) {
      if (std::abs(spacing[axis] / grid.spacing[axis] - 1) < 1e-6) continue;
      throw InputError(
          fmt::format("its cells have the size {}; set domain.spacing to that", spacing[axis]));
    }
  });
  return has_labels;
}

// A deck without geometry gets the flow's bodies, as one insulator. Any other must cover them.
void take_walls(const CellValues& labels, Problem& problem) {
  const Grid& grid = problem.settings.grid;
  Medium& medium = problem.settings.medium;
  if (medium.labels) {
    return ranks::together([&] {
      visit_cells(grid.owned, [&](const Index3& cell) {
        if (labels.at(cell) == 0 || medium.label(cell) != 0) return;
        throw InputError(fmt::format(
            "the flow has a body {}, where this deck has none; give it the flow's [[geometry]], or "
            "none at all",
            cases::describe(cell, grid)));
      });
    });
  }
  geometry::Voxels solid{labels.box, {}, grid.domain()};
  for (const double label : labels.values) solid.chosen.push_back(label != 0 ? 1 : 0);
  if (!ranks::any(std::ranges::max(solid.chosen) > 0)) return;
  const std::array<geometry::Shape, 1> shapes{
      {{std::make_shared<const geometry::Voxels>(std::move(solid))}}};
  medium.labels = std::make_shared<const geometry::Labels>(grid, shapes);
  medium.materials.push_back({.conductivity = {}});
  problem.bodies.names.emplace_back("solid");
}

geometry::Shared<CellValues> read_snapshot(deck::Deck& deck, const FileKeys& keys,
                                           Problem& problem) {
  const Settings& settings = problem.settings;
  const io::Input named = deck.get(keys.file);
  const std::string dataset = deck.find(keys.dataset).value_or("");
  try {
    const io::Input input = snapshot_named(named);
    CellValues field = io::read_cell_values(input, {dataset, "velocity"}, settings.grid);
    if (field.components < settings.grid.dimensions)
      throw InputError("it holds one number for each cell, and not a vector");
    if (io::format_of(input) == io::ImageFormat::hdf5 && compare_snapshot(input.path, settings))
      take_walls(io::read_cell_values(input, {"label"}, settings.grid), problem);
    return std::make_shared<const CellValues>(std::move(field));
  } catch (const InputError& error) {
    deck.refuse(keys.file.path, fmt::format("is unusable: {}", error.what()));
  }
}

// The projection would quietly stop such a flow.
void refuse_blocked_flow(const deck::Deck& deck, const Keys& keys, const Settings& settings,
                         const Advection& advection) {
  const Grid& grid = settings.grid;
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    if (settings.passes_flow(face)) continue;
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
  if (settings.method != Method::explicit_steps) {
    deck.refuse("advection",
                "needs explicit steps in time; time.steady ends them at a steady state");
  }
  if (settings.raw_weights || settings.medium.capacity_field)
    deck.refuse("advection", "needs a material with one capacity for the whole fluid");
  Advection& advection = settings.advection.emplace();
  advection.scale = deck.get(keys.velocity_scale);
  if (deck.has(keys.velocity_field.file.path)) {
    if (deck.has(keys.velocity.path))
      deck.refuse(keys.velocity.path, "and advection.file both give the flow; remove one");
    advection.field = read_snapshot(deck, keys.velocity_field, problem);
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
  if (panel.curves.empty()) return;
  io::replace_text(path,
                   io::plot_curves({"t", pictures.units.time}, history.at("time"), {panel}, 0));
}

}  // namespace kernos::diffusion
