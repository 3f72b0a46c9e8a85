// What is known of a trajectory's atoms, from a topology file or from its own frames.
#pragma once

#include "kernos/cases/pairs/sources/frame_source.hpp"
#include "kernos/cases/pairs/sources/molecules.hpp"
#include "kernos/formats/points/molecules/chemfiles.hpp"
#include "kernos/pairs/exclusions.hpp"

namespace kernos::pairs {

// Each part is worked out when it is first asked for. One that the file lacks is refused, in the
// name of the `key` that needs it.
class NamedAtoms {
 public:
  NamedAtoms(deck::Deck& deck, const AtomKeys& keys, io::Input trajectory);

  bool has_own_file() const { return has_own_file_; }
  const std::string& file_name() const { return file_name_; }

  // Gives the frame the topology file's species, or else takes up the frame's own names.
  void meet(Frame& frame, const std::string& place);

  // It changes when the atoms do.
  std::int64_t version() const { return version_; }

  const Topology& topology() const { return topology_; }
  io::chem::Frame& selectable();
  const Exclusions& bonds(const std::string& key);
  // Of the kind "residue" or "molecule".
  const AtomGroups& groups(const std::string& kind, const std::string& key);
  const std::vector<double>& masses();                         // 0 where they are not known
  void doubt_masses(const std::function<bool(int)>& matters);  // once they have been asked for
  const std::vector<double>& charges(const std::string& key);

  // Such as "its names are O, H and its residues SOL".
  std::string listing() const;

  std::set<std::string> take_doubts() { return std::exchange(doubts_, {}); }

 private:
  struct Derived {
    std::optional<io::chem::Frame> selectable;
    std::optional<Exclusions> bonds;
    std::map<std::string, AtomGroups> groups;
    std::vector<double> masses, charges;
    std::vector<int> of_unknown_mass;
    bool has_read_bonds = false;
  };

  void take_up(Topology topology);
  void read_bonds();
  [[noreturn]] void refuse_lack(const std::string& key, std::string_view what,
                                std::string_view formats) const;

  const deck::Deck& deck_;
  std::string key_;
  io::Input file_;
  std::string file_name_;
  bool has_own_file_ = false;
  Species species_;            // of that file
  Topology given_, topology_;  // the second has what could be added
  std::int64_t version_ = 0;
  Derived derived_;
  std::set<std::string> doubts_;
};

}  // namespace kernos::pairs
