// Atoms grouped into residues or molecules, and their centres of mass.
#pragma once

#include "kernos/pairs/lattice.hpp"

namespace kernos::pairs {

class AtomGroups {
 public:
  // A molecule is all that bonds and residues hold together, so a water's massless site is part of
  // it. An atom in neither is a group of its own.
  AtomGroups(const Topology& topology, bool are_molecules);

  // From 0, in the order of their first atoms.
  const std::vector<int>& of_atoms() const { return of_atoms_; }
  int first_atom(int group) const { return walk_[starts_[group]].atom; }

  int size_of(int group) const { return starts_[group + 1] - starts_[group]; }
  double sum_over(int group, const std::vector<double>& of_atoms) const;

  // Each atom is first moved to the image beside the one before it, along the bonds where there are
  // any. Atoms count alike in a group that has no mass. Empty if the bonds lead around the cell.
  std::optional<Vector3> centre_of(int group, const Points& points, const Lattice& lattice,
                                   const std::vector<double>& masses) const;

 private:
  struct Step {
    int atom;
    int from;  // the place in the group's walk of the atom that leads to it
  };

  std::vector<int> of_atoms_;
  std::vector<Step> walk_;
  std::vector<int> starts_;  // of each group's walk, and the end
  std::vector<std::vector<std::array<int, 2>>>
      rings_;  // by group: the bonds that the walk leaves out
};

}  // namespace kernos::pairs
