// From a frame's atoms to one set of points: a selection, centres of mass, and weights.
#pragma once

#include "kernos/cases/pairs/sources/named_atoms.hpp"
#include "kernos/cases/pairs/sources/selection.hpp"

namespace kernos::pairs {

struct PointSet {
  Points points;
  Species species;
  std::vector<double> weights;
  std::vector<int>
      atoms{};  // of each point in its file; a centre has its first. Empty for all atoms
};

class PointChoice {
 public:
  // `atom_keys` is null for a set that has none, and `weights_key` if no result has a use for it.
  PointChoice(deck::Deck& deck, const AtomKeys* atom_keys, const Key<io::Input>* weights_key,
              FrameSource* file);

  bool chooses() const { return selection_ || centres_; }
  bool needs_names() const { return chooses() || !property_.empty(); }
  const std::optional<std::string>& centres() const { return centres_; }

  // Takes the column of weights out of an array's coordinates.
  void split_weights(Frame& frame) const;

  // `atoms` may be null unless it needs names.
  PointSet choose(Frame frame, const Lattice& lattice, NamedAtoms* atoms, const std::string& place);

  // A selection that depends on positions may be empty in some frames, but not in all.
  bool has_found_any() const { return !selection_ || has_found_any_; }
  void refuse_if_never_found(const NamedAtoms* atoms) const;

  // Such as ", selected by 'name O'".
  std::string description() const;

 private:
  void read_weights(deck::Deck& deck, const Key<io::Input>& key, FrameSource* file, bool has_atoms);
  std::vector<double> weights_of(Frame& frame, NamedAtoms* atoms, const std::string& place) const;
  const std::vector<int>& select(const Points& points, const Lattice& lattice, NamedAtoms& atoms);
  PointSet centres_of(const PointSet& all, const std::vector<int>& chosen, const Lattice& lattice,
                      NamedAtoms& atoms, const std::string& place) const;

  const deck::Deck& deck_;
  std::string select_key_, centres_key_, weights_key_;
  std::optional<Selection> selection_;
  std::optional<std::string> centres_;
  std::optional<std::vector<double>> listed_weights_;
  std::string property_;  // "mass", "charge" or none
  std::optional<int> weight_axis_;

  std::vector<int> chosen_;
  std::int64_t chosen_for_ = 0;  // the atoms' version
  bool has_found_any_ = false;
};

}  // namespace kernos::pairs
