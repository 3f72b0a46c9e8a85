// The cell of a frame: the deck's or the file's.
#pragma once

#include "kernos/cases/pairs/sources/frame_source.hpp"
#include "kernos/pairs/settings.hpp"

namespace kernos::pairs {

class CellChoice {
 public:
  CellChoice(deck::Deck& deck, const Keys& keys, const Metric& metric);

  // Refuses a cell that is degenerate, or that the metric cannot use. `number` is the frame's in
  // its trajectory, and `place` is for messages.
  Lattice lattice_for(const Frame& frame, std::int64_t number, const std::string& place) const;

  // Whether the deck leaves it to the file if there is a cell.
  bool is_open() const { return !box_ && !boxes_ && !periodic_; }

 private:
  Cell given_cell(int dimensions, std::int64_t number) const;

  const deck::Deck& deck_;
  std::string box_key_, periodic_key_, metric_key_;
  Metric metric_;
  std::optional<std::vector<double>> box_;
  std::optional<Points> boxes_;  // a row for each frame
  std::optional<std::vector<bool>> periodic_;
  bool weighs_axes_;
};

}  // namespace kernos::pairs
