#include "kernos/cases/diffusion/flow_file.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/diffusion/openings.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/cases/scene/stored_flow.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/formats/images/cell_file.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::diffusion {
namespace {

struct Snapshot {
  bool has_labels = false;
  bool has_openings = false;
  bool has_other_cells = false;
};

// Throws if the flow has as many cells as the deck, but of another size.
Snapshot look_at(const io::Path& path, const Grid& grid) {
  Snapshot found;
  ranks::together([&] {
    const io::Hdf5File file(path, io::Hdf5File::Mode::read);
    found = {file.has_dataset("label"), file.has_dataset("opening")};
    found.has_other_cells =
        found.has_labels && file.has_dataset("pressure") &&
        file.open("label").shape() != Shape{grid.cells[2], grid.cells[1], grid.cells[0]};
    const std::vector<double> spacing = file.numbers_attribute("spacing");
    for (int axis = 0; axis < grid.dimensions && spacing.size() == 3 && !found.has_other_cells;
         ++axis) {
      if (std::abs(spacing[axis] / grid.spacing[axis] - 1) < 1e-6) continue;
      throw InputError(
          fmt::format("its cells have the size {}; set domain.spacing to that", spacing[axis]));
    }
  });
  return found;
}

// A deck without geometry gets the flow's bodies, as one insulator. Any other must cover them, but
// for so many cells.
void take_walls(const CellValues& solid_shares, double tolerated, Problem& problem) {
  const Grid& grid = problem.settings.grid;
  Medium& medium = problem.settings.medium;
  if (medium.labels) {
    const auto is_bare = [&](const Index3& cell) {
      return solid_shares.at(cell) > 0.999 && medium.label(cell) == 0;
    };
    double bare = 0;
    visit_cells(grid.owned, [&](const Index3& cell) { bare += is_bare(cell) ? 1 : 0; });
    if (ranks::sum_of(bare) <= tolerated) return;
    return ranks::together([&] {
      visit_cells(grid.owned, [&](const Index3& cell) {
        if (!is_bare(cell)) return;
        throw InputError(fmt::format(
            "the flow has a body {}, where this deck has none; give it the flow's [[geometry]], or "
            "none at all",
            cases::describe(cell, grid)));
      });
    });
  }
  geometry::Voxels solid{solid_shares.box, {}, grid.domain()};
  for (const double share : solid_shares.values) solid.chosen.push_back(share > 0.5 ? 1 : 0);
  if (!ranks::any(std::ranges::max(solid.chosen) > 0)) return;
  const std::array<geometry::Shape, 1> shapes{
      {{std::make_shared<const geometry::Voxels>(std::move(solid))}}};
  medium.labels = std::make_shared<const geometry::Labels>(grid, shapes);
  medium.materials.push_back({.conductivity = {}});
  problem.bodies.names.emplace_back("solid");
}

void refuse_other_place(const cases::StoredFlow& flow, const Grid& grid) {
  bool fits = true;
  std::string spans;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double slack = 0.6 * std::max(grid.spacing[axis], flow.grid().spacing[axis]);
    // A flow of one layer has no ends.
    for (const int face : {2 * axis, 2 * axis + 1}) {
      fits = fits && (flow.grid().cells[axis] == 1 ||
                      std::abs(grid.face_position(face) - flow.grid().face_position(face)) < slack);
    }
    spans +=
        fmt::format("{}{:g} to {:g}", axis > 0 ? " by " : "", flow.grid().face_position(2 * axis),
                    flow.grid().face_position(2 * axis + 1));
  }
  if (!fits)
    throw InputError(
        fmt::format("its flow spans {}; set domain.cells, spacing and origin to match", spans));
}

// The velocities and the solid shares.
std::array<CellValues, 2> resample(const cases::StoredFlow& flow, const Grid& grid) {
  const Box all = grid.with_ghosts();
  std::array<CellValues, 2> fields{
      {{all, 3, std::vector<double>(3 * all.size())}, {all, 1, std::vector<double>(all.size())}}};
  visit_stored_parts(grid, [&](const Box& part, const Index3& shift) {
    visit_slabs(part, 1 << 22, [&](const Box& slab) {
      std::vector<double> values(4 * slab.size());
      flow(slab, values.data());
      const std::vector<double> shares = flow.solid_shares(slab);
      visit_cells(slab, [&](const Index3& cell) {
        const std::int64_t at = all.offset_of(shifted(cell, shift));
        std::copy_n(&values[4 * slab.offset_of(cell)], 3, &fields[0].values[3 * at]);
        fields[1].values[at] = shares[slab.offset_of(cell)];
      });
    });
  });
  return fields;
}

// Interpolation spreads a little of the flow into its own walls. The fluid gets that back.
void restore_spread(CellValues& velocities, const CellValues& solid_shares,
                    const Settings& settings) {
  std::array<double, 2> sums{};
  visit_cells(settings.grid.owned, [&](const Index3& cell) {
    sums[settings.medium.label(cell) != 0 && solid_shares.at(cell) > 0 ? 1 : 0] +=
        norm({velocities.at(cell, 0), velocities.at(cell, 1), velocities.at(cell, 2)});
  });
  ranks::sum(sums);
  if (!(sums[1] < 0.2 * sums[0])) return;
  for (double& part : velocities.values) part *= 1 + sums[1] / sums[0];
}

}  // namespace

void read_flow_file(deck::Deck& deck, const Keys& keys, Problem& problem) {
  Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  io::Input input = deck.get(keys.velocity_field.file);
  const std::string dataset = deck.find(keys.velocity_field.dataset).value_or("");
  std::map<Index3, int> opening_cells;
  try {
    if (!input.array) input = cases::snapshot_named(input.path);
    const Snapshot snapshot =
        io::format_of(input) == io::ImageFormat::hdf5 ? look_at(input.path, grid) : Snapshot{};
    std::array<CellValues, 2> fields;
    if (snapshot.has_other_cells && (dataset.empty() || dataset == "velocity")) {
      const cases::StoredFlow flow(input.path, grid);
      refuse_other_place(flow, grid);
      ranks::together([&] { fields = resample(flow, grid); });
    } else {
      fields[0] = io::read_cell_values(input, {dataset, "velocity"}, grid);
      if (snapshot.has_labels) fields[1] = io::read_cell_values(input, {"label"}, grid);
    }
    if (fields[0].components < grid.dimensions)
      throw InputError("it holds one number for each cell, and not a vector");
    if (snapshot.has_openings)
      opening_cells = cases::StoredFlow(input.path, grid).opening_cells(grid.owned);
    // An open mesh ends within a cell of the lid that the flow gave it, and a thin gap may have
    // closed on a coarser grid.
    const double tolerated =
        ranks::sum_of(static_cast<double>(opening_cells.size())) / 2 +
        (snapshot.has_other_cells && settings.medium.labels
             ? 0.02 * static_cast<double>(settings.medium.labels->cells_with(0))
             : 0);
    if (snapshot.has_labels) take_walls(fields[1], tolerated, problem);
    if (snapshot.has_other_cells) restore_spread(fields[0], fields[1], settings);
    settings.advection.value().field = std::make_shared<const CellValues>(std::move(fields[0]));
  } catch (const std::runtime_error& error) {
    deck.refuse(keys.velocity_field.file.path, fmt::format("is unusable: {}", error.what()));
  }
  read_openings(deck, keys, opening_cells, problem);
}

}  // namespace kernos::diffusion
