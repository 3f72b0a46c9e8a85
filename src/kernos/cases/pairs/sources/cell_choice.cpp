#include "kernos/cases/pairs/sources/cell_choice.hpp"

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
      periodic_(deck.find(keys.periodic)),
      weighs_axes_(deck.has(keys.weights.path)) {
  if (const auto file = deck.find(keys.boxes)) {
    if (box_) deck.refuse(keys.boxes.path, "and points.box both give the cell; remove one");
    box_key_ = keys.boxes.path;
    boxes_ = read_rows(deck, box_key_, *file);
  }
  if (!box_ && periodic_ && deck.has(keys.random.path)) box_ = {1, 1, 1};
}

Cell CellChoice::given_cell(int dimensions, std::int64_t number) const {
  std::vector<double> numbers = box_.value_or(std::vector<double>{});
  if (boxes_ && number >= boxes_->size())
    deck_.refuse(box_key_,
                 fmt::format("has {} rows, and so none for frame {}", boxes_->size(), number));
  for (int k = 0; boxes_ && k < boxes_->dimensions; ++k) numbers.push_back(boxes_->at(number, k));
  try {
    return cell_from_numbers(numbers, dimensions);
  } catch (const InputError& error) {
    deck_.refuse(box_key_, error.what());
  }
}

Lattice CellChoice::lattice_for(const Frame& frame, std::int64_t number,
                                const std::string& place) const {
  const int dimensions = frame.points.dimensions;
  std::optional<Cell> cell = box_ || boxes_ ? given_cell(dimensions, number) : frame.cell;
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
    if (box_ || boxes_) deck_.refuse(box_key_, problem);
    throw InputError(fmt::format("{}: the cell {}; set {}, or {} = false", place, problem, box_key_,
                                 periodic_key_));
  }
  const bool is_tilted = !lattice->box_lengths();
  if (lattice->rank > 0 && weighs_axes_)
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
