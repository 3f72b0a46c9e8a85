// LAMMPS text dumps. Atoms are put in the order of their ids, where they have them.
#include <fmt/format.h>

#include <cmath>

#include "kernos/core/vector.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

struct DumpBox {
  Cell cell;
  Vector3 corner{};
};

struct AtomColumns {
  std::size_t count = 0;
  std::vector<std::size_t> position;
  bool is_scaled = false;
  std::optional<std::size_t> id, species, type, molecule, mass, charge;
};

Frame in_order(const Frame& frame, std::vector<std::pair<double, std::int64_t>> ids) {
  std::ranges::sort(ids);
  Frame sorted{{frame.points.dimensions, {}},
               frame.cell,
               {frame.species.names, {}},
               {{}, frame.topology.residues, {}}};
  for (const auto& [id, atom] : ids) {
    for (int axis = 0; axis < frame.points.dimensions; ++axis)
      sorted.points.coordinates.push_back(frame.points.at(atom, axis));
    if (!frame.species.names.empty())
      sorted.species.of_points.push_back(frame.species.of_points[atom]);
    if (!frame.topology.atoms.empty()) sorted.topology.atoms.push_back(frame.topology.atoms[atom]);
  }
  return sorted;
}

// Molecule 0 is none. The others become residues by their numbers, whatever the atoms' order.
void sort_molecules(const std::vector<std::int64_t>& of_atoms, Topology& topology) {
  std::map<std::int64_t, int> places;
  for (const std::int64_t id : of_atoms) places[id] = -1;
  for (auto& [id, place] : places) {
    if (id == 0) continue;
    place = static_cast<int>(topology.residues.size());
    topology.residues.push_back({"", id});
  }
  for (std::size_t k = 0; k < of_atoms.size(); ++k) topology.atoms[k].residue = places[of_atoms[k]];
}

class LammpsReader final : public TextFrameReader {
 public:
  using TextFrameReader::TextFrameReader;

 private:
  std::optional<Frame> read(bool decodes) override {
    std::optional<std::int64_t> atoms;
    std::optional<DumpBox> box;
    bool has_begun = false;
    for (; lines_.next_filled(); has_begun = true) {
      const std::string_view item = trim(lines_.text());
      if (!item.starts_with("ITEM:"))
        lines_.refuse(
            fmt::format("expected 'ITEM:', not '{:.60}'; check the atom count before", item));
      if (item.starts_with("ITEM: ATOMS")) {
        if (!atoms || !box) lines_.refuse("the frame lacks its NUMBER OF ATOMS or its BOX BOUNDS");
        if (decodes) return read_atoms(*atoms, *box);
        for (std::int64_t atom = 0; atom < *atoms; ++atom) lines_.next_atom(atom);
        return Frame{};
      }
      if (item.starts_with("ITEM: BOX BOUNDS")) {
        box = read_box();
        continue;
      }
      const bool is_count = item == "ITEM: NUMBER OF ATOMS";
      if (lines_.next() && is_count) atoms = lines_.announce(trim(lines_.text()), "mend the line");
    }
    if (has_begun) lines_.refuse("the file ends inside a frame's heading");
    return std::nullopt;
  }

  DumpBox read_box() {
    DumpBox box;
    std::size_t width = 2;
    int flags = 0;
    for (const std::string_view word : lines_.words()) {
      if (word == "xy") width = 3;
      if (word == "abc") width = 4;
      if (word.size() == 2 && word.find_first_not_of("pfsm") == std::string_view::npos && flags < 3)
        box.cell.periodic[flags++] = word == "pp";
    }
    std::array<std::array<double, 4>, 3> rows{};
    for (std::array<double, 4>& row : rows) {
      if (!lines_.next() || lines_.words().size() != width)
        lines_.refuse(fmt::format("expected {} numbers of the box", width));
      for (std::size_t k = 0; k < width; ++k)
        row[k] = lines_.finite_number(lines_.words()[k], "bound");
    }
    if (width == 4) {
      for (int k = 0; k < 3; ++k) {
        box.cell.vectors[k] = {rows[k][0], rows[k][1], rows[k][2]};
        box.corner[k] = rows[k][3];
      }
      return box;
    }
    // A tilted box is given by the upright one around it.
    const double xy = rows[0][2];
    const double xz = rows[1][2];
    const double yz = rows[2][2];
    box.corner = {rows[0][0] - std::min({0.0, xy, xz, xy + xz}), rows[1][0] - std::min(0.0, yz),
                  rows[2][0]};
    const Vector3 lengths = minus(
        {rows[0][1] - std::max({0.0, xy, xz, xy + xz}), rows[1][1] - std::max(0.0, yz), rows[2][1]},
        box.corner);
    box.cell.vectors = {{{lengths[0], 0, 0}, {xy, lengths[1], 0}, {xz, yz, lengths[2]}}};
    return box;
  }

  AtomColumns read_columns() {
    const std::vector<std::string_view>& words = lines_.words();
    const auto find = [&](const std::string& name) -> std::optional<std::size_t> {
      const auto found = std::find(words.begin() + 2, words.end(), name);
      return found == words.end() ? std::nullopt : std::optional(found - words.begin() - 2);
    };
    AtomColumns columns{words.size() - 2,
                        {},
                        false,
                        find("id"),
                        find("element") ? find("element") : find("type"),
                        find("type"),
                        find("mol"),
                        find("mass"),
                        find("q")};
    for (const std::string ending : {"", "u", "s", "su"}) {
      columns.position.clear();
      columns.is_scaled = ending.starts_with('s');
      for (const char axis : {'x', 'y', 'z'}) {
        const auto column = find(axis + ending);
        if (!column) break;
        columns.position.push_back(*column);
      }
      const bool has_z = find("z") || find("zu") || find("zs") || find("zsu");
      if (columns.position.size() == (has_z ? 3 : 2)) return columns;
    }
    lines_.refuse("the columns hold no positions; dump x y z, xu yu zu, xs ys zs or xsu ysu zsu");
  }

  void name_atom(const std::vector<std::string_view>& words, const AtomColumns& columns,
                 std::vector<std::int64_t>& molecules, Topology& topology) const {
    const auto text = [&](std::optional<std::size_t> column) {
      return std::string(column ? words[*column] : "");
    };
    const auto number = [&](std::optional<std::size_t> column, std::string_view what) {
      return column ? std::optional(lines_.finite_number(words[*column], what)) : std::nullopt;
    };
    topology.atoms.push_back({text(columns.species),
                              text(columns.type ? columns.type : columns.species),
                              text(columns.species), -1, number(columns.mass, "mass"),
                              number(columns.charge, "charge")});
    molecules.push_back(std::llround(number(columns.molecule, "molecule").value_or(0)));
  }

  Frame read_atoms(std::int64_t atoms, const DumpBox& box) {
    const AtomColumns columns = read_columns();
    const auto dimensions = static_cast<int>(columns.position.size());
    Frame frame{{dimensions, {}}, box.cell};
    if (dimensions == 2) frame.cell->periodic[2] = false;
    std::vector<std::pair<double, std::int64_t>> ids;
    std::vector<std::int64_t> molecules;
    for (std::int64_t atom = 0; atom < atoms; ++atom) {
      lines_.next_atom(atom);
      const std::vector<std::string_view>& words = lines_.words();
      if (words.size() != columns.count || words[0] == "ITEM:")
        lines_.refuse_atom(atom, fmt::format("{} values", columns.count));
      Vector3 at = columns.is_scaled ? box.corner : Vector3{};
      for (int k = 0; k < dimensions; ++k) {
        const double value = lines_.finite_number(words[columns.position[k]]);
        // LAMMPS ends every line.
        lines_.doubt_if_last(words[columns.position[k]]);
        if (columns.is_scaled) {
          at = plus(at, times(box.cell.vectors[k], value));
        } else {
          at[k] = value;
        }
      }
      frame.points.coordinates.insert(frame.points.coordinates.end(), at.begin(),
                                      at.begin() + dimensions);
      if (columns.id) ids.emplace_back(lines_.finite_number(words[*columns.id], "id"), atom);
      if (columns.species) frame.species.add(words[*columns.species]);
      if (names_atoms_) name_atom(words, columns, molecules, frame.topology);
    }
    sort_molecules(molecules, frame.topology);
    if (std::ranges::is_sorted(ids)) return frame;
    return in_order(frame, std::move(ids));
  }
};

}  // namespace

std::unique_ptr<FrameReader> open_lammps(const Path& path) {
  return std::make_unique<LammpsReader>(path);
}

}  // namespace kernos::io
