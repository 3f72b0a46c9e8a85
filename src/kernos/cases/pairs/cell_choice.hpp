// The cell of a frame: the deck's or the file's.
#pragma once

#include "kernos/cases/pairs/keys.hpp"
#include "kernos/pairs/settings.hpp"

namespace kernos::pairs {

class CellChoice {
 public:
  CellChoice(deck::Deck& deck, const Keys& keys, const Metric& metric);

  // Refuses a cell that is degenerate, or that the metric cannot use. `place` is for messages.
  Lattice lattice_for(const Frame& frame, const std::string& place) const;

 private:
  Cell given_cell(int dimensions) const;

  const deck::Deck& deck_;
  std::string box_key_, periodic_key_, metric_key_;
  Metric metric_;
  std::optional<std::vector<double>> box_;
  std::optional<std::vector<bool>> periodic_;
};

}  // namespace kernos::pairs
