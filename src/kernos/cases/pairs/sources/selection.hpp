// A selection in chemfiles' language.
#pragma once

#include "kernos/formats/points/molecules/chemfiles.hpp"
#include "kernos/pairs/lattice.hpp"

namespace kernos::pairs {

// For selections to choose from. Besides chemfiles' own, they may ask for `[element]`, `[protein]`
// and
// `[water]`.
io::chem::Frame selectable_atoms(const Topology& topology);

// chemfiles would measure `distance(#1, OTHERS) < R` from every atom to all the others, which takes
// far longer than the pairs do. So such a term is found with a grid, and passed on as a mark.
class Selection {
 public:
  // Both throw a std::runtime_error that says what is wrong with the text.
  explicit Selection(std::string text);
  std::vector<int> choose(io::chem::Frame& atoms, const Points& points,
                          const Lattice& lattice) const;

  bool depends_on_positions() const { return reads_positions_ || !radii_.empty(); }
  bool asks_for_bonds() const { return asks_for_bonds_; }

 private:
  void take_out_shells();

  std::string text_;
  std::vector<Selection> centres_;  // these two for each such term
  std::vector<double> radii_;
  bool asks_for_bonds_;
  bool reads_positions_ = false;
  bool measures_ = false;
};

}  // namespace kernos::pairs
