#include "kernos/cases/pairs/cell_choice.hpp"

#include <fmt/format.h>

#include "kernos/core/errors.hpp"

namespace kernos::pairs {

CellChoice::CellChoice(deck::Deck& deck, const Keys& keys, const Metric& metric)
    : deck_(deck),
      box_key_(keys.box.path),
      periodic_key_(keys.periodic.path),
      metric_key_(keys.metric.path),
      metric_(metric),
      box_(deck.find(keys.box)),
      periodic_(deck.find(keys.periodic)) {
  if (!box_ && periodic_ && deck.has(keys.random.path)) box_ = {1, 1, 1};
}

Cell CellChoice::given_cell(int dimensions) const {
  const std::vector<double> numbers = box_.value_or(std::vector<double>{});
  const auto count = static_cast<int>(numbers.size());
  if (dimensions > 3)
    deck_.refuse(box_key_, fmt::format("cannot hold points in {} dimensions", dimensions));
  Cell cell;
  if (count == dimensions * dimensions && count > 1) {
    for (int k = 0; k < count; ++k) cell.vectors[k / dimensions][k % dimensions] = numbers[k];
  } else if (count == dimensions || (count == 6 && dimensions == 3)) {
    if (std::ranges::min(numbers) < 0) deck_.refuse(box_key_, "has a negative entry");
    for (int k = 0; k < dimensions; ++k) cell.vectors[k][k] = numbers[k];
    if (count == 6)
      cell = cell_from_angles({numbers[0], numbers[1], numbers[2]},
                              {numbers[3], numbers[4], numbers[5]});
  } else {
    deck_.refuse(box_key_,
                 fmt::format("needs {0} lengths or {0} vectors for points in {0}D", dimensions));
  }
  return cell;
}

Lattice CellChoice::lattice_for(const Frame& frame, const std::string& place) const {
  const int dimensions = frame.points.dimensions;
  std::optional<Cell> cell = box_ ? given_cell(dimensions) : frame.cell;
  if (periodic_ && std::ranges::count(*periodic_, true) == 0) return {};
  if (!cell) {
    if (periodic_)
      deck_.refuse(periodic_key_,
                   fmt::format("needs a cell, and {} has none; set {}", place, box_key_));
    return {};
  }
  if (periodic_ && periodic_->size() != 1 && std::ssize(*periodic_) != dimensions)
    deck_.refuse(periodic_key_, fmt::format("needs one entry, or {}", dimensions));
  for (int k = 0; k < 3; ++k) {
    if (periodic_ && k < dimensions) cell->periodic[k] = (*periodic_)[k % periodic_->size()];
    if (k >= dimensions) cell->periodic[k] = false;
  }

  const std::optional<Lattice> lattice = lattice_of(*cell);
  if (!lattice) {
    const std::string problem = "is degenerate: its periodic vectors enclose no volume";
    if (box_) deck_.refuse(box_key_, problem);
    throw InputError(fmt::format("{}: the cell {}; set {}, or {} = false", place, problem, box_key_,
                                 periodic_key_));
  }
  const bool is_tilted = !lattice->box_lengths();
  if (lattice->rank > 0 && deck_.has("pairs.w"))
    deck_.refuse("pairs.w", fmt::format("takes no periodic cell; set {} = false", periodic_key_));
  if (lattice->rank > 0 && (!metric_.ignores_origin() || metric_.is_standardised() ||
                            (is_tilted && metric_.kind != MetricKind::euclidean))) {
    deck_.refuse(metric_key_,
                 fmt::format("has no nearest image in the {} cell of {}; set {} = false",
                             is_tilted ? "tilted" : "periodic", place, periodic_key_));
  }
  return *lattice;
}

}  // namespace kernos::pairs
