// PDB: records in fixed columns. A frame ends with ENDMDL or END, and a CRYST1 holds until the
// next.
#include <map>
#include <utility>

#include "kernos/formats/points/elements.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

class PdbReader final : public TextFrameReader {
 public:
  using TextFrameReader::TextFrameReader;

  std::optional<Frame> next() override {
    Frame frame;
    first_letters_.clear();
    bool is_in_model = false;
    while (lines_.next()) {
      const std::string_view record = lines_.columns(0, 6);
      if (record == "CRYST1") read_cell();
      if (record.starts_with("ATOM") || record == "HETATM") read_atom(frame);
      if (record == "MODEL" && (std::exchange(is_in_model, true) || frame.points.size() > 0))
        lines_.refuse("a MODEL begins before the last one has its ENDMDL");
      frame.cell = cell_;
      if (record == "ENDMDL" || (record == "END" && frame.points.size() > 0)) return frame;
    }
    if (is_in_model) lines_.refuse("the file ends inside a MODEL, with no ENDMDL");
    return frame.points.size() > 0 ? std::optional(std::move(frame)) : std::nullopt;
  }

 private:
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
    frame.species.add(is_given ? std::string(element)
                               : guess_element(name, lines_.columns(17, 4), has_two_letters));
  }

  std::optional<Cell> cell_;
  std::map<std::string, char> first_letters_;  // by chain and residue, in this frame
  bool has_indented_names_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> open_pdb(const Path& path) {
  return std::make_unique<PdbReader>(path);
}

}  // namespace kernos::io
