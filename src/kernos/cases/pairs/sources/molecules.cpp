#include "kernos/cases/pairs/sources/molecules.hpp"

#include <deque>

#include "kernos/core/vector.hpp"
#include "kernos/pairs/exclusions.hpp"

namespace kernos::pairs {
namespace {

// Each atom with the one before it in its residue.
std::vector<std::array<int, 2>> residue_links(const Topology& topology) {
  std::vector<std::array<int, 2>> links;
  std::vector<int> last(topology.residues.size(), -1);
  for (int atom = 0; atom < std::ssize(topology.atoms); ++atom) {
    const int residue = topology.atoms[atom].residue;
    if (residue < 0) continue;
    if (last[residue] >= 0) links.push_back({last[residue], atom});
    last[residue] = atom;
  }
  return links;
}

}  // namespace

AtomGroups::AtomGroups(const Topology& topology, bool are_molecules)
    : of_atoms_(topology.atoms.size(), -1), starts_{0} {
  std::vector<std::array<int, 2>> bonds = topology.bonds;
  std::erase_if(bonds, [&](const std::array<int, 2>& bond) {
    const int residue = topology.atoms[bond[0]].residue;
    return !are_molecules && (residue < 0 || residue != topology.atoms[bond[1]].residue);
  });
  const Exclusions bonded = exclusions_of(of_atoms_, bonds);
  const Exclusions linked = exclusions_of(of_atoms_, residue_links(topology));
  std::vector<int> places(of_atoms_.size());
  for (int first = 0; first < std::ssize(of_atoms_); ++first) {
    if (of_atoms_[first] >= 0) continue;
    for (std::deque<Step> waiting{{first, 0}}; !waiting.empty();) {
      const Step step = waiting.front();
      waiting.pop_front();
      if (of_atoms_[step.atom] >= 0) continue;
      of_atoms_[step.atom] = static_cast<int>(starts_.size()) - 1;
      const int place = places[step.atom] = static_cast<int>(walk_.size()) - starts_.back();
      walk_.push_back(step);
      // Bonds go first, since they are sure to be short.
      for (const int other : bonded.bonded_to(step.atom)) waiting.push_front({other, place});
      for (const int other : linked.bonded_to(step.atom)) waiting.push_back({other, place});
    }
    starts_.push_back(static_cast<int>(walk_.size()));
  }
  rings_.resize(starts_.size() - 1);
  for (const auto& [a, b] : bonds) {
    const Step* const walk = &walk_[starts_[of_atoms_[a]]];
    if (walk[places[a]].from != places[b] && walk[places[b]].from != places[a])
      rings_[of_atoms_[a]].push_back({places[a], places[b]});
  }
}

double AtomGroups::sum_over(int group, const std::vector<double>& of_atoms) const {
  double sum = 0;
  for (int k = starts_[group]; k < starts_[group + 1]; ++k) sum += of_atoms[walk_[k].atom];
  return sum;
}

std::optional<Vector3> AtomGroups::centre_of(int group, const Points& points,
                                             const Lattice& lattice,
                                             const std::vector<double>& masses) const {
  const double mass = sum_over(group, masses);
  const int count = size_of(group);
  std::vector<Vector3> whole(count, points.place(first_atom(group)));
  Vector3 shift{};
  for (int k = 1; k < count; ++k) {
    const auto [atom, from] = walk_[starts_[group] + k];
    whole[k] = plus(whole[from], lattice.nearest_image(minus(points.place(atom), whole[from])));
    shift =
        plus(shift, times(minus(whole[k], whole[0]), mass > 0 ? masses[atom] / mass : 1.0 / count));
  }
  for (const auto& [a, b] : rings_[group]) {
    if (norm(minus(whole[a], whole[b])) > lattice.unique_range()) return std::nullopt;
  }
  return plus(whole[0], shift);
}

}  // namespace kernos::pairs
