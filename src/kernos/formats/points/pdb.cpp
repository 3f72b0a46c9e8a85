// PDB: records in fixed columns. A frame ends with ENDMDL or END, and a CRYST1 holds until the
// next.
#include <cmath>
#include <map>
#include <utility>

#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/elements.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

class PdbReader final : public TextFrameReader {
 public:
  using TextFrameReader::TextFrameReader;

 private:
  std::optional<Frame> read(bool decodes) override {
    Frame frame;
    first_letters_.clear();
    bool is_in_model = false;
    bool has_atoms = false;
    while (lines_.next()) {
      const std::string_view record = lines_.columns(0, 6);
      if (record == "CRYST1") read_cell();
      is_crystal_ = is_crystal_ || tells_of_crystal(record);
      if (record.starts_with("ATOM") || record == "HETATM") {
        has_atoms = true;
        if (decodes) read_atom(frame);
      }
      if (record == "MODEL" && (std::exchange(is_in_model, true) || has_atoms))
        lines_.refuse("a MODEL begins before the last one has its ENDMDL");
      frame.cell = cell_;
      frame.is_crystal = is_crystal_;
      if (record == "ENDMDL" || (record == "END" && has_atoms)) return frame;
    }
    if (is_in_model) lines_.refuse("the file ends inside a MODEL, with no ENDMDL");
    return has_atoms ? std::optional(std::move(frame)) : std::nullopt;
  }

  // A simulation's box has the space group P 1, and no experiment behind it.
  bool tells_of_crystal(std::string_view record) const {
    if (record == "EXPDTA") return lines_.text().find("DIFFRACTION") != std::string_view::npos;
    if (record != "CRYST1") return false;
    const std::string_view group = lines_.columns(55, 11);
    return !group.empty() && group != "P 1" && group != "P1";
  }

  void read_cell() {
    Vector3 lengths{};
    Vector3 angles{};
    for (int k = 0; k < 3; ++k) {
      const std::string_view length = lines_.columns(6 + 9 * k, 9);
      const std::string_view angle = lines_.columns(33 + 7 * k, 7);
      lengths[k] = length.empty() ? 0 : lines_.finite_number(length, "cell length");
      angles[k] = angle.empty() && length.empty() ? 90 : lines_.finite_number(angle, "cell angle");
    }
    // Both stand for a structure that has no cell.
    const bool is_placeholder = lengths == Vector3{} || lengths == Vector3{1, 1, 1};
    cell_ = is_placeholder ? std::nullopt : std::optional(cell_from_angles(lengths, angles));
  }

  // An atom may be listed in several places, each with its letter. A residue keeps its first
  // letter.
  bool is_alternate() {
    const char letter = lines_.text()[16];
    return letter != ' ' &&
           first_letters_.emplace(lines_.text().substr(21, 6), letter).first->second != letter;
  }

  void read_atom(Frame& frame) {
    if (lines_.text()[0] <= ' ') lines_.refuse("the atom is indented, which shifts its columns");
    if (lines_.text().size() < 54)
      lines_.refuse("the atom is cut short; x y z fill columns 31 to 54");
    if (is_alternate()) return;
    for (int k = 0; k < 3; ++k)
      frame.points.coordinates.push_back(lines_.finite_number(lines_.columns(30 + 8 * k, 8)));
    const std::string_view element = lines_.columns(76, 2);
    const bool is_given = !element.empty() && element[0] >= 'A';
    // Only a symbol of two letters starts in column 13, unless a program sets every name there.
    const std::string_view name = lines_.columns(12, 4);
    const bool has_two_letters =
        lines_.text()[12] != ' ' && lines_.columns(0, 6) == "HETATM" && has_indented_names_;
    has_indented_names_ = has_indented_names_ || lines_.text()[12] == ' ';
    const std::string symbol = is_given
                                   ? std::string(element)
                                   : guess_element(name, lines_.columns(17, 4), has_two_letters);
    frame.species.add(symbol);
    if (names_atoms_)
      frame.topology.add_in_order({std::string(name), symbol, symbol}, read_residue());
  }

  Topology::Residue read_residue() const {
    const auto text = [&](int first, int count) {
      return std::string(lines_.columns(first, count));
    };
    // Past 9999 some programs count with letters, which only the text tells apart.
    return {text(17, 4),
            std::llround(parse_number(text(22, 4)).value_or(0)),
            {{"chainid", text(21, 1)}, {"segname", text(72, 4)}, {"number", text(22, 5)}}};
  }

  std::optional<Cell> cell_;
  std::map<std::string, char> first_letters_;  // by chain and residue, in this frame
  bool has_indented_names_ = false;
  bool is_crystal_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> open_pdb(const Path& path) {
  return std::make_unique<PdbReader>(path);
}

}  // namespace kernos::io
