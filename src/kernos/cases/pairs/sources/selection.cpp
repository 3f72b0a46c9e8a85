#include "kernos/cases/pairs/sources/selection.hpp"

#include <regex.h>

#include "kernos/core/errors.hpp"
#include "kernos/core/vector.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/elements.hpp"
#include "kernos/pairs/shell.hpp"

namespace kernos::pairs {
namespace {

// The groups of a POSIX expression, if it is found. std::regex takes long to compile.
std::optional<std::array<std::string, 4>> search(const std::string& text, const char* pattern) {
  regex_t expression;
  std::array<regmatch_t, 4> matches{};
  regcomp(&expression, pattern, REG_EXTENDED);
  const bool is_found = regexec(&expression, text.c_str(), matches.size(), matches.data(), 0) == 0;
  regfree(&expression);
  if (!is_found) return std::nullopt;
  std::array<std::string, 4> groups;
  std::ranges::transform(matches, groups.begin(), [&](const regmatch_t& match) {
    return match.rm_so < 0 ? "" : text.substr(match.rm_so, match.rm_eo - match.rm_so);
  });
  return groups;
}

// Just past the bracket that closes the one at `open`.
std::size_t end_of_brackets(const std::string& text, std::size_t open) {
  int depth = 0;
  for (std::size_t k = open; k < text.size(); ++k) {
    depth += (text[k] == '(' ? 1 : 0) - (text[k] == ')' ? 1 : 0);
    if (depth == 0) return k + 1;
  }
  return open;
}

// An open axis gets a period that nothing reaches.
Cell cell_of(const Lattice& lattice) {
  constexpr double far = 1e9;
  if (lattice.rank == 0) return {};
  Cell cell;
  const std::optional<Vector3> lengths = lattice.box_lengths();
  for (int k = 0; k < 3; ++k) {
    if (lengths) cell.vectors[k][k] = (*lengths)[k] > 0 ? (*lengths)[k] : far;
    if (!lengths) cell.vectors[k] = times(lattice.basis[k], k < lattice.rank ? 1 : far);
  }
  return cell;
}

std::string mark_of(std::size_t shell) { return "shell_" + std::to_string(shell); }

}  // namespace

io::chem::Frame selectable_atoms(const Topology& topology) {
  io::chem::Atoms views{{}, {}, topology.bonds};
  for (const auto& [name, id, labels] : topology.residues) {
    views.residues.push_back({name, id, {}});
    for (const auto& [key, text] : labels) views.residues.back().labels.push_back({key, text});
  }
  for (const Topology::Atom& atom : topology.atoms)
    views.atoms.push_back({atom.name, atom.type, {}, atom.mass.value_or(0), 0, atom.residue});
  io::chem::Frame frame(views);
  for (std::size_t k = 0; k < topology.atoms.size(); ++k) {
    const Topology::Atom& atom = topology.atoms[k];
    frame.set_text(k, "element", atom.element);
    if (atom.residue < 0) continue;
    if (io::is_amino_acid(topology.residues[atom.residue].name)) frame.set_flag(k, "protein", true);
    if (io::is_water(topology.residues[atom.residue].name)) frame.set_flag(k, "water", true);
  }
  return frame;
}

Selection::Selection(std::string text)
    : text_(std::move(text)),
      asks_for_bonds_(search(text_, R"(\bis_(bonded|angle|dihedral|improper)\b)")) {
  if (search(text_, R"(\bv[xyz]\b)")) throw InputError("velocities are not read");
  take_out_shells();
  measures_ = search(text_, R"(\b(distance|angle|dihedral|out_of_plane)\b)").has_value();
  reads_positions_ = measures_ || search(text_, R"(\b[xyz]\b)");
}

void Selection::take_out_shells() {
  for (std::size_t at = text_.find("distance"); at != std::string::npos;
       at = text_.find("distance", at + 1)) {
    const std::size_t end = end_of_brackets(text_, text_.find_first_not_of(' ', at + 8));
    if (end >= text_.size() || !search(text_.substr(0, at), R"((^|\(|\b(and|or|not))\s*$)"))
      continue;
    const std::string call = text_.substr(at, end - at);
    auto others = search(call, R"(^distance *\(\s*#1\s*,\s*([^#[:space:]].*)\)$)");
    if (!others) others = search(call, R"(^distance *\(\s*([^#[:space:]].*),\s*#1\s*\)$)");
    const auto bound =
        search(text_.substr(end), R"(^(\s*<(=?)\s*([-+.0-9eE]+))\s*(\)|and\b|or\b|$))");
    const std::optional<double> radius = bound ? io::parse_number((*bound)[3]) : std::nullopt;
    if (!others || !bound || !radius) continue;
    text_.replace(at, end - at + (*bound)[1].size(), "[" + mark_of(radii_.size()) + "]");
    centres_.emplace_back((*others)[1]);
    radii_.push_back((*bound)[2].empty() ? *radius : std::nextafter(*radius, HUGE_VAL));
  }
}

std::vector<int> Selection::choose(io::chem::Frame& atoms, const Points& points,
                                   const Lattice& lattice) const {
  // The inner selections have marks of the same names, so all of them go first.
  std::vector<std::vector<bool>> shells;
  for (std::size_t k = 0; k < radii_.size(); ++k)
    shells.push_back(
        within_shell(points, lattice, centres_[k].choose(atoms, points, lattice), radii_[k]));
  for (std::size_t k = 0; k < shells.size(); ++k) {
    const std::string mark = mark_of(k);
    for (std::size_t atom = 0; atom < shells[k].size(); ++atom)
      atoms.set_flag(atom, mark, shells[k][atom]);
  }
  const std::span<Vector3> positions = atoms.positions();
  for (std::int64_t atom = 0; reads_positions_ && atom < points.size(); ++atom)
    positions[atom] = points.place(atom);
  if (measures_) atoms.set_cell(cell_of(lattice).vectors);
  const std::vector<std::size_t> chosen = atoms.select(text_);
  return {chosen.begin(), chosen.end()};
}

}  // namespace kernos::pairs
