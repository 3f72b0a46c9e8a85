#include "kernos/cases/pairs/sources/point_choice.hpp"

#include <fmt/format.h>

#include <numeric>

#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"

namespace kernos::pairs {
namespace {

PointSet subset_of(const PointSet& all, const std::vector<int>& chosen) {
  const int dimensions = all.points.dimensions;
  PointSet set{{dimensions, {}}, {}, {}, chosen};
  set.points.coordinates.reserve(chosen.size() * dimensions);
  for (const int atom : chosen) {
    for (int axis = 0; axis < dimensions; ++axis)
      set.points.coordinates.push_back(all.points.at(atom, axis));
    if (!all.species.of_points.empty())
      set.species.add(all.species.names[all.species.of_points[atom]]);
    if (!all.weights.empty()) set.weights.push_back(all.weights[atom]);
  }
  return set;
}

}  // namespace

PointChoice::PointChoice(deck::Deck& deck, const AtomKeys* atom_keys,
                         const Key<io::Input>* weights_key, FrameSource* file)
    : deck_(deck) {
  if (weights_key != nullptr) read_weights(deck, *weights_key, file, atom_keys != nullptr);
  if (atom_keys == nullptr) return;
  select_key_ = atom_keys->select.path;
  centres_key_ = atom_keys->centres.path;
  centres_ = deck.find(atom_keys->centres);
  try {
    if (const auto text = deck.find(atom_keys->select)) selection_.emplace(*text);
  } catch (const InputError& error) {
    deck.refuse(select_key_, fmt::format("cannot be used: {}", error.what()));
  }
}

void PointChoice::read_weights(deck::Deck& deck, const Key<io::Input>& key, FrameSource* file,
                               bool has_atoms) {
  weights_key_ = key.path;
  const std::optional<io::Input> given = deck.find(key);
  if (!given) return;
  const std::string text = deck.text_of(key.path);
  const double column = io::parse_number(text).value_or(0);
  const bool is_file =
      given->array || (given->path.has_extension() && std::filesystem::exists(given->path));
  if (!is_file && file != nullptr && file->format() == io::FrameFormat::table) {
    file->read_column(&io::TableOptions::weights, text);
  } else if (!is_file && has_atoms && (text == "mass" || text == "charge")) {
    property_ = text;
  } else if (!is_file && file != nullptr && column >= 1 && column < 1e9 &&
             column == std::floor(column)) {
    weight_axis_ = static_cast<int>(column) - 1;
  } else {
    const Points rows = read_rows(deck, key.path, *given);
    if (rows.dimensions != 1)
      deck.refuse(key.path, fmt::format("has {} columns; it needs one", rows.dimensions));
    listed_weights_ = rows.coordinates;
  }
}

void PointChoice::split_weights(Frame& frame) const {
  if (!weight_axis_) return;
  const int columns = frame.points.dimensions;
  if (*weight_axis_ >= columns || columns == 1 || !frame.species.names.empty() || frame.cell)
    deck_.refuse(weights_key_, "is no column that the points can spare");
  Points rest{columns - 1, {}};
  for (std::size_t k = 0; k < frame.points.coordinates.size(); ++k)
    (static_cast<int>(k % columns) == *weight_axis_ ? frame.weights : rest.coordinates)
        .push_back(frame.points.coordinates[k]);
  frame.points = std::move(rest);
}

std::vector<double> PointChoice::weights_of(Frame& frame, NamedAtoms* atoms,
                                            const std::string& place) const {
  if (!property_.empty())
    return property_ == "mass" ? atoms->masses() : atoms->charges(weights_key_);
  if (!listed_weights_) return std::move(frame.weights);
  if (std::ssize(*listed_weights_) != frame.points.size()) {
    deck_.refuse(weights_key_,
                 fmt::format("has {} numbers, but {} has {} points, before any selection",
                             listed_weights_->size(), place, frame.points.size()));
  }
  return *listed_weights_;
}

const std::vector<int>& PointChoice::select(const Points& points, const Lattice& lattice,
                                            NamedAtoms& atoms) {
  const bool is_new = std::exchange(chosen_for_, atoms.version()) != atoms.version();
  if (!selection_) {
    chosen_.resize(points.size());
    std::iota(chosen_.begin(), chosen_.end(), 0);
  } else if (is_new || selection_->depends_on_positions()) {
    if (selection_->asks_for_bonds()) atoms.bonds(select_key_);
    try {
      chosen_ = selection_->choose(atoms.selectable(), points, lattice);
    } catch (const std::runtime_error& error) {
      deck_.refuse(select_key_, fmt::format("cannot be used: {}. A selection reads like \"name OW "
                                            "and distance(#1, [protein]) < 0.5\"",
                                            error.what()));
    }
    // Only a file's own names can change from frame to frame.
    has_found_any_ = has_found_any_ || !chosen_.empty();
    const bool has_fixed_names =
        atoms.has_own_file() ||
        std::ranges::all_of(atoms.topology().atoms, &std::string::empty, &Topology::Atom::name);
    if (has_fixed_names && !selection_->depends_on_positions()) refuse_if_never_found(&atoms);
  }
  return chosen_;
}

PointSet PointChoice::centres_of(const PointSet& all, const std::vector<int>& chosen,
                                 const Lattice& lattice, NamedAtoms& atoms,
                                 const std::string& place) const {
  const AtomGroups& groups = atoms.groups(centres_.value_or(""), centres_key_);
  const Topology& topology = atoms.topology();
  std::vector<bool> is_chosen(topology.atoms.size());
  for (const int atom : chosen) is_chosen[groups.of_atoms()[atom]] = true;
  PointSet set{{all.points.dimensions, {}}, {}, {}};
  for (int group = 0; group < std::ssize(is_chosen); ++group) {
    if (!is_chosen[group]) continue;
    const int first = groups.first_atom(group);
    const std::optional<Vector3> centre =
        groups.centre_of(group, all.points, lattice, atoms.masses());
    if (!centre) {
      deck_.refuse(centres_key_, fmt::format("has no value for that of atom {} in {}, whose bonds "
                                             "lead around the cell; leave it out with {}",
                                             first, place, select_key_));
    }
    set.points.coordinates.insert(set.points.coordinates.end(), centre->begin(),
                                  centre->begin() + all.points.dimensions);
    const Topology::Atom& atom = topology.atoms[first];
    const bool is_named = atom.residue >= 0 && !topology.residues[atom.residue].name.empty();
    set.species.add(is_named ? topology.residues[atom.residue].name : atom.element);
    if (!all.weights.empty()) set.weights.push_back(groups.sum_over(group, all.weights));
    set.atoms.push_back(first);
  }
  atoms.doubt_masses([&](int atom) {
    const int group = groups.of_atoms()[atom];
    return is_chosen[group] && (groups.size_of(group) > 1 || property_ == "mass");
  });
  return set;
}

PointSet PointChoice::choose(Frame frame, const Lattice& lattice, NamedAtoms* atoms,
                             const std::string& place) {
  std::vector<double> weights = weights_of(frame, atoms, place);
  PointSet all{std::move(frame.points), std::move(frame.species), std::move(weights)};
  if (property_ == "mass" && !chooses()) atoms->doubt_masses([](int /*atom*/) { return true; });
  if (!chooses()) return all;
  if (centres_ && all.points.dimensions > 3)
    deck_.refuse(centres_key_, "takes up to three dimensions");
  const std::vector<int>& chosen = select(all.points, lattice, *atoms);
  if (centres_) return centres_of(all, chosen, lattice, *atoms, place);
  if (property_ == "mass")
    atoms->doubt_masses([&](int atom) { return std::ranges::binary_search(chosen, atom); });
  return subset_of(all, chosen);
}

void PointChoice::refuse_if_never_found(const NamedAtoms* atoms) const {
  if (has_found_any()) return;
  deck_.refuse(select_key_,
               fmt::format("chooses no atom of {}{}; {}", atoms->file_name(),
                           selection_ && selection_->depends_on_positions() ? " in any frame" : "",
                           atoms->listing()));
}

std::string PointChoice::description() const {
  return (centres_ ? fmt::format(", the centres of {}s", *centres_) : "") +
         (selection_ ? fmt::format(" with '{}'", deck_.text_of(select_key_)) : "");
}

}  // namespace kernos::pairs
