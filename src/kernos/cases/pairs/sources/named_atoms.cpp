#include "kernos/cases/pairs/sources/named_atoms.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/pairs/sources/selection.hpp"
#include "kernos/formats/points/molecules/library.hpp"

namespace kernos::pairs {
namespace {

// A format that has only species calls its atoms by them.
Topology topology_of(Frame& frame) {
  Topology topology = std::move(frame.topology);
  for (std::int64_t k = std::ssize(topology.atoms); k < frame.points.size(); ++k) {
    const Species& species = frame.species;
    const std::string name = species.of_points.empty() ? "" : species.names[species.of_points[k]];
    topology.atoms.push_back({name, name, name});
  }
  return topology;
}

// In the order in which they come.
template <class Entry>
std::string distinct(const std::vector<Entry>& entries, std::string Entry::*name) {
  constexpr std::size_t most = 60;
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    if (names.size() <= most && !(entry.*name).empty() &&
        std::ranges::count(names, entry.*name) == 0)
      names.push_back(entry.*name);
  }
  if (names.size() > most) names.back() = "...";
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

NamedAtoms::NamedAtoms(deck::Deck& deck, const AtomKeys& keys, io::Input trajectory)
    : deck_(deck), key_(keys.topology.path), file_(std::move(trajectory)) {
  const std::optional<io::Input> own_file = deck.find(keys.topology);
  file_ = own_file.value_or(file_);
  file_name_ = file_.path.string();
  if (!own_file) return;
  has_own_file_ = true;
  require_readable(deck, key_, file_);
  std::optional<Frame> frame;
  if (io::frame_format_of(file_) != io::FrameFormat::table) {
    const std::unique_ptr<io::FrameReader> reader = io::open_frames(file_);
    reader->name_atoms();
    frame = reader->next();
    for (const std::string& doubt : reader->doubts()) deck.warn(doubt);
  }
  if (!frame || frame->species.names.empty())
    deck.refuse(key_, "names no atoms; give a TPR, PSF, LAMMPS data, PDB, GRO or XYZ file");
  species_ = frame->species;
  take_up(topology_of(*frame));
}

void NamedAtoms::meet(Frame& frame, const std::string& place) {
  if (!has_own_file_) {
    // A binary trajectory has no names that could change.
    const bool is_nameless = frame.species.names.empty() && frame.topology.atoms.empty();
    if (is_nameless && version_ > 0 && frame.points.size() == std::ssize(given_.atoms)) return;
    if (Topology own = topology_of(frame); version_ == 0 || own != given_) take_up(std::move(own));
    return;
  }
  if (frame.points.size() != std::ssize(topology_.atoms)) {
    deck_.refuse(
        key_,
        fmt::format(
            "has {} atoms, but {} has {}; give the topology of just the atoms that were saved",
            topology_.atoms.size(), place, frame.points.size()));
  }
  frame.species = species_;
}

void NamedAtoms::take_up(Topology topology) {
  if (!has_own_file_) given_ = topology;
  topology_ = std::move(topology);
  std::map<std::string, double> weights;
  for (Topology::Atom& atom : topology_.atoms) {
    if (atom.mass) continue;
    if (!weights.contains(atom.element))
      weights[atom.element] = io::chem::atomic_weight(atom.element);
    if (weights[atom.element] > 0) atom.mass = weights[atom.element];
  }
  derived_ = {};
  ++version_;
}

void NamedAtoms::read_bonds() {
  if (std::exchange(derived_.has_read_bonds, true) ||
      io::frame_format_of(file_) != io::FrameFormat::pdb)
    return;
  topology_.bonds = io::read_pdb_bonds(file_.path, topology_);
  derived_.selectable.reset();
}

void NamedAtoms::refuse_lack(const std::string& key, std::string_view what,
                             std::string_view formats) const {
  deck_.refuse(key, fmt::format("needs {}, and {} gives none; set {} to a {} file", what,
                                file_name_, key_, formats));
}

io::chem::Frame& NamedAtoms::selectable() {
  return derived_.selectable ? *derived_.selectable
                             : derived_.selectable.emplace(selectable_atoms(topology_));
}

const Exclusions& NamedAtoms::bonds(const std::string& key) {
  if (derived_.bonds) return *derived_.bonds;
  read_bonds();
  if (topology_.bonds.empty()) refuse_lack(key, "bonds", "TPR, PSF, MOL2 or LAMMPS data");
  const Exclusions& bonds = derived_.bonds.emplace(
      exclusions_of(std::vector<int>(topology_.atoms.size()), topology_.bonds));
  std::vector<int> sizes(topology_.residues.size());
  for (const Topology::Atom& atom : topology_.atoms) {
    if (atom.residue >= 0) ++sizes[atom.residue];
  }
  std::vector<Topology::Atom> loose;
  for (int k = 0; k < std::ssize(topology_.atoms); ++k) {
    const Topology::Atom& atom = topology_.atoms[k];
    if (bonds.bonded_to(k).empty() && atom.mass > 0 && atom.residue >= 0 && sizes[atom.residue] > 1)
      loose.push_back(atom);
  }
  if (!loose.empty()) {
    doubts_.insert(
        fmt::format("{} gives no bond for {} atoms within residues ({}), so {} may miss some; a "
                    "TPR or PSF file has them all",
                    file_name_, loose.size(), distinct(loose, &Topology::Atom::name), key));
  }
  return bonds;
}

const AtomGroups& NamedAtoms::groups(const std::string& kind, const std::string& key) {
  if (derived_.groups.contains(kind)) return derived_.groups.at(kind);
  const bool are_molecules = kind == "molecule";
  if (are_molecules) read_bonds();
  if (!are_molecules && topology_.residues.empty())
    refuse_lack(key, "residues", "TPR, PSF, PDB or GRO");
  // LAMMPS numbers its molecules.
  const bool are_numbered = !topology_.residues.empty() && topology_.residues[0].name.empty();
  if (are_molecules && topology_.bonds.empty() && !are_numbered) {
    deck_.refuse(key, fmt::format("needs bonds, and {} gives none; set {} to a TPR, PSF, MOL2 or "
                                  "LAMMPS data file, or take \"residue\" if each is a molecule",
                                  file_name_, key_));
  }
  return derived_.groups.try_emplace(kind, topology_, are_molecules).first->second;
}

const std::vector<double>& NamedAtoms::masses() {
  for (std::size_t k = derived_.masses.size(); k < topology_.atoms.size(); ++k) {
    const Topology::Atom& atom = topology_.atoms[k];
    derived_.masses.push_back(atom.mass.value_or(0));
    // The names of water's virtual sites.
    const bool is_virtual = atom.name.starts_with("MW") || atom.name.starts_with("LP") ||
                            atom.name.starts_with("EP") || atom.name == "M";
    if (!atom.mass && !is_virtual) derived_.of_unknown_mass.push_back(static_cast<int>(k));
  }
  return derived_.masses;
}

void NamedAtoms::doubt_masses(const std::function<bool(int)>& matters) {
  const auto unknown = std::ranges::find_if(derived_.of_unknown_mass, matters);
  if (unknown == derived_.of_unknown_mass.end()) return;
  doubts_.insert(
      fmt::format("the name {} in {} tells no mass, so such atoms get none; set {} to a TPR, PSF "
                  "or LAMMPS data file",
                  topology_.atoms[*unknown].name, file_name_, key_));
}

const std::vector<double>& NamedAtoms::charges(const std::string& key) {
  for (std::size_t k = derived_.charges.size(); k < topology_.atoms.size(); ++k) {
    const std::optional<double> charge = topology_.atoms[k].charge;
    if (!charge) refuse_lack(key, "charges", "TPR, PSF, MOL2 or LAMMPS data");
    derived_.charges.push_back(*charge);
  }
  return derived_.charges;
}

std::string NamedAtoms::listing() const {
  const std::string names = distinct(topology_.atoms, &Topology::Atom::name);
  const std::string types = distinct(topology_.atoms, &Topology::Atom::type);
  const std::string residues = distinct(topology_.residues, &Topology::Residue::name);
  if (names.empty() && types.empty()) return fmt::format("it has no names, so set {}", key_);
  return fmt::format("its names are {}{}{}", names, types == names ? "" : "; its types " + types,
                     residues.empty() ? "" : "; its resnames " + residues);
}

}  // namespace kernos::pairs
