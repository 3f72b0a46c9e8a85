#include "kernos/cases/diffusion/resolution.hpp"

#include <fmt/format.h>

#include "kernos/core/hash.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

using Shapes = std::span<const geometry::Shape>;

bool is_image(const geometry::Shape& shape) {
  return std::holds_alternative<geometry::Shared<geometry::Voxels>>(shape.form);
}

// Of the first shape, less what the others paint over it, from finer cells fitted to its bounds.
std::optional<double> true_volume(Shapes shapes, const Grid& grid) {
  const Region region = region_around(shapes[0], grid);
  const double most_per_axis = grid.dimensions == 3 ? 128 : 1024;
  Grid fine{grid.dimensions, {1, 1, 1}, grid.spacing, grid.origin};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double length = region[axis].high - region[axis].low;
    const double cells = length / grid.spacing[axis];
    // A whole number to each cell, so that faces that lie on the grid stay exact.
    fine.cells[axis] = std::llround(
        std::max(cells * std::clamp(std::floor(most_per_axis / cells), 1.0, 32.0), 1.0));
    fine.spacing[axis] = length / static_cast<double>(fine.cells[axis]);
    fine.origin[axis] = region[axis].low;
  }
  fine.owned = fine.domain();
  if (fine.owned.size() > 1 << 25 || !(fine.cell_volume() > 0)) return std::nullopt;
  std::vector<bool> is_covered(fine.owned.size());
  for (const geometry::Shape& shape : shapes) {
    const std::optional<geometry::Shape> moved = geometry::on_other_grid(shape, fine);
    if (!moved) return std::nullopt;
    geometry::visit_covered(*moved, fine, fine.owned, [&](const Index3& cell) {
      is_covered[fine.owned.offset_of(cell)] = &shape == shapes.data();
    });
  }
  return static_cast<double>(std::ranges::count(is_covered, true)) * fine.cell_volume();
}

void warn_of_volume(const deck::Deck& deck, const std::string& source, std::size_t k,
                    Problem& problem) {
  const Grid& grid = problem.grid;
  const std::optional<double> volume = true_volume(Shapes(problem.bodies.shapes).subspan(k), grid);
  const double of_cells =
      static_cast<double>(problem.settings.medium.labels->cells_with(static_cast<int>(k) + 1)) *
      grid.cell_volume();
  if (!volume || std::abs(of_cells - *volume) <= 0.02 * *volume) return;
  problem.warnings.push_back(fmt::format(
      "{} puts in {:.3g}% of its power, because the cells give '{}' a volume of {:.4g} for {:.4g}; "
      "refine the grid, put the body's faces on those of cells, or give its power",
      deck.quote(source), 100 * of_cells / *volume, problem.bodies.names[k], of_cells, *volume));
}

// The label of a third material on the way from one cell's centre to the next, or -1.
int layer_between(Shapes shapes, const Grid& grid, const std::array<Vector3, 2>& ends,
                  const std::array<int, 2>& labels) {
  // Where each shape's surface is first met from the start, and from the end.
  std::vector<std::array<double, 2>> hits;
  std::vector<double> cuts{0, 1};
  for (const geometry::Shape& shape : shapes) {
    hits.push_back({geometry::wall_fraction(shape, grid, ends[0], ends[1]).value_or(1),
                    1 - geometry::wall_fraction(shape, grid, ends[1], ends[0]).value_or(1)});
    cuts.insert(cuts.end(), hits.back().begin(), hits.back().end());
  }
  std::ranges::sort(cuts);
  for (std::size_t k = 1; k < cuts.size(); ++k) {
    if (cuts[k] - cuts[k - 1] < 2e-3) continue;
    const double at = (cuts[k] + cuts[k - 1]) / 2;
    const auto holds = [&](int label) {
      const geometry::Shape& shape = shapes[label - 1];
      if (shape.mesh() == nullptr)
        return geometry::touches(shape, grid, between(ends[0], ends[1], at));
      // A mesh tells only where its surface is.
      const auto [first, last] = hits[label - 1];
      if (label == labels[0]) return at < first;
      return label == labels[1] ? at > last : (first < at && (at < last || first == last));
    };
    int label = static_cast<int>(shapes.size());
    while (label > 0 && !holds(label)) --label;
    if (label != labels[0] && label != labels[1]) return label;
  }
  return -1;
}

// From a sample of the links between each two materials.
void warn_of_layers(Problem& problem) {
  const Grid& grid = problem.grid;
  const Medium& medium = problem.settings.medium;
  const std::int64_t count = std::ssize(medium.materials);
  std::vector<std::uint64_t> tried(count * count);
  std::vector<std::uint64_t> lost(count * count);
  std::vector<double> layers(count * count);
  // Keeps the sample of a large grid to thousands.
  const auto rarity = static_cast<std::uint64_t>(
      1 + std::pow(static_cast<double>(grid.domain().size()), 2.0 / 3) / 4000);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    Box firsts = grid.owned;
    firsts.high[axis] = std::min(firsts.high[axis], grid.cells[axis] - 1);
    visit_cells(firsts, [&](const Index3& cell) {
      const Index3 next = step_along(cell, axis, 1);
      const std::array labels{medium.label(cell), medium.label(next)};
      if (labels[0] == labels[1] || random_bits(axis, grid.domain().offset_of(cell)) % rarity != 0)
        return;
      const std::int64_t pair = std::ranges::min(labels) * count + std::ranges::max(labels);
      ++tried[pair];
      const int layer = layer_between(problem.bodies.shapes, grid,
                                      {grid.centre(cell), grid.centre(next)}, labels);
      const auto conducts_alike = [&](int label) {
        return medium.materials[label].conductivity == medium.materials[layer].conductivity;
      };
      if (layer < 0 || std::ranges::any_of(labels, conducts_alike)) return;
      ++lost[pair];
      layers[pair] = std::max<double>(layers[pair], layer);
    });
  }
  ranks::sum(tried);
  ranks::sum(lost);
  ranks::maximum(layers);
  const auto name_of = [&](std::int64_t label) {
    return label == 0 ? "the background" : "'" + problem.bodies.names[label - 1] + "'";
  };
  for (std::int64_t pair = 0; pair < count * count; ++pair) {
    if (4 * lost[pair] <= tried[pair]) continue;
    problem.warnings.push_back(fmt::format(
        "the layer of {} between {} and {} is thinner than a cell, and vanishes from {:.0f}% of "
        "where their cells meet; refine the grid, or make it a cell thick and scale its "
        "conductivity",
        name_of(std::llround(layers[pair])), name_of(pair / count), name_of(pair % count),
        100 * static_cast<double>(lost[pair]) / static_cast<double>(tried[pair])));
  }
}

}  // namespace

Region region_around(const geometry::Shape& shape, const Grid& grid) {
  Region region = cases::region_of(grid);
  const geometry::Block bounds = geometry::bounds_of(shape, grid);
  for (int axis = 0; axis < grid.dimensions && !shape.is_inverted; ++axis)
    region[axis] = {std::max(region[axis].low, bounds.low[axis]),
                    std::min(region[axis].high, bounds.high[axis])};
  return region;
}

void warn_of_coarse_cells(const deck::Deck& deck, const MediumKeys& keys, Problem& problem) {
  const std::vector<geometry::Shape>& shapes = problem.bodies.shapes;
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    const std::string source = keys.body_source[k].path;
    if (deck.has(source) && !problem.settings.medium.materials[k + 1].source.is_zero())
      warn_of_volume(deck, source, k, problem);
  }
  if (shapes.size() > 1 && std::ranges::none_of(shapes, is_image)) warn_of_layers(problem);
}

}  // namespace kernos::diffusion
