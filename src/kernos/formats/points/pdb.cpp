// PDB: records in fixed columns. A frame ends with ENDMDL or END, and a CRYST1 holds until the
// next.
#include <utility>

#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/lines.hpp"

namespace kernos::io {
namespace {

class PdbReader final : public FrameReader {
 public:
  explicit PdbReader(const Path& path) : lines_(path) {}

  std::optional<Frame> next() override {
    Frame frame;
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
      lengths[k] = lines_.finite_number(lines_.columns(6 + 9 * k, 9), "cell length");
      angles[k] = lines_.finite_number(lines_.columns(33 + 7 * k, 7), "cell angle");
    }
    // Both stand for a structure that has no cell.
    const bool is_placeholder = lengths == Vector3{} || lengths == Vector3{1, 1, 1};
    cell_ = is_placeholder ? std::nullopt : std::optional(cell_from_angles(lengths, angles));
  }

  void read_atom(Frame& frame) const {
    if (lines_.text()[0] <= ' ') lines_.refuse("the atom is indented, which shifts its columns");
    if (lines_.text().size() < 54)
      lines_.refuse("the atom is cut short; x y z fill columns 31 to 54");
    for (int k = 0; k < 3; ++k)
      frame.points.coordinates.push_back(lines_.finite_number(lines_.columns(30 + 8 * k, 8)));
    const std::string_view element = lines_.columns(76, 2);
    const bool is_given = !element.empty() && element[0] >= 'A';
    frame.species.add(is_given ? element
                               : guess_element(lines_.columns(12, 4), lines_.columns(17, 4)));
  }

  Lines lines_;
  std::optional<Cell> cell_;
};

}  // namespace

std::unique_ptr<FrameReader> open_pdb(const Path& path) {
  return std::make_unique<PdbReader>(path);
}

}  // namespace kernos::io
