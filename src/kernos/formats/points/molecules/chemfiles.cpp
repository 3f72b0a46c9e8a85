#include "kernos/formats/points/molecules/chemfiles.hpp"

#include <chemfiles/FormatFactory.hpp>
#include <chemfiles/Frame.hpp>
#include <chemfiles/Selection.hpp>
#include <chemfiles/misc.hpp>
#include <map>
#include <utility>

namespace kernos::io::chem {
namespace {

using std::string;

std::vector<string>& own_warnings() {
  thread_local std::vector<string> warnings;
  return warnings;
}

chemfiles::File::Compression compression_of(Packing packing) {
  if (packing == Packing::none) return chemfiles::File::DEFAULT;
  return packing == Packing::gzip ? chemfiles::File::GZIP : chemfiles::File::LZMA;
}

Residue view_of(const chemfiles::Residue& given) {
  Residue residue{given.name(), given.id().value_or(0), {}};
  for (const auto& [key, value] : given.properties()) {
    if (value.kind() == chemfiles::Property::STRING)
      residue.labels.push_back({key, value.as_string()});
  }
  return residue;
}

}  // namespace

Frame::Frame(const Atoms& atoms) : frame_(std::make_shared<chemfiles::Frame>()) {
  std::vector<chemfiles::Residue> residues;
  for (const Residue& given : atoms.residues) {
    chemfiles::Residue& residue = residues.emplace_back(string(given.name), given.id);
    for (const auto& [key, text] : given.labels) residue.set(string(key), string(text));
  }
  for (const Atom& given : atoms.atoms) {
    chemfiles::Atom atom{string(given.name), string(given.type)};
    atom.set_mass(given.mass);
    if (given.residue >= 0) residues[given.residue].add_atom(frame_->size());
    frame_->add_atom(std::move(atom), {});
  }
  for (chemfiles::Residue& residue : residues) frame_->add_residue(std::move(residue));
  for (const auto& [a, b] : atoms.bonds) frame_->add_bond(a, b);
}

Atoms Frame::atoms() const {
  Atoms all;
  std::map<const chemfiles::Residue*, int> places;
  for (const chemfiles::Atom& given : std::as_const(*frame_)) {
    const auto letter = given.get("altloc");
    Atom atom{given.name(), given.type(),   letter ? Text(letter->as_string()) : Text(),
              given.mass(), given.charge(), -1};
    if (const auto residue = frame_->topology().residue_for_atom(all.atoms.size())) {
      const auto [place, is_new] = places.emplace(&*residue, places.size());
      if (is_new) all.residues.push_back(view_of(*residue));
      atom.residue = place->second;
    }
    all.atoms.push_back(atom);
  }
  for (const chemfiles::Bond& bond : frame_->topology().bonds())
    all.bonds.push_back({static_cast<int>(bond[0]), static_cast<int>(bond[1])});
  return all;
}

std::span<Place> Frame::positions() {
  static_assert(sizeof(chemfiles::Vector3D) == sizeof(Place));
  return {reinterpret_cast<Place*>(frame_->positions().data()), frame_->size()};
}

bool Frame::has_positions() const {
  const auto answer = frame_->get("has_positions");
  return !answer || answer->as_bool();
}

std::array<Place, 3> Frame::cell() const {
  const chemfiles::Matrix3D columns = frame_->cell().matrix();
  std::array<Place, 3> vectors{};
  for (int k = 0; k < 9; ++k) vectors[k / 3][k % 3] = columns[k % 3][k / 3];
  return vectors;
}

void Frame::set_cell(const std::array<Place, 3>& vectors) {
  chemfiles::Matrix3D columns = chemfiles::Matrix3D::zero();
  for (int k = 0; k < 9; ++k) columns[k % 3][k / 3] = vectors[k / 3][k % 3];
  // chemfiles wants it right-handed, and a period serves as well backwards.
  for (int axis = 0, sign = columns.determinant() < 0 ? -1 : 1; axis < 3; ++axis)
    columns[axis][2] *= sign;
  frame_->set_cell(chemfiles::UnitCell(columns));
}

void Frame::set_flag(std::size_t atom, Text key, bool value) {
  (*frame_)[atom].set(string(key), value);
}

void Frame::set_text(std::size_t atom, Text key, Text value) {
  (*frame_)[atom].set(string(key), string(value));
}

std::vector<std::size_t> Frame::select(Text selection) const {
  return chemfiles::Selection(string(selection)).list(*frame_);
}

File::File(Text path, Text format, Packing packing) {
  chemfiles::set_warning_callback([](const string& text) { own_warnings().push_back(text); });
  own_warnings().clear();
  format_ = chemfiles::FormatFactory::get()
                .by_name(string(format))
                .creator(string(path), chemfiles::File::READ, compression_of(packing));
}

std::size_t File::frame_count() const { return format_->nsteps(); }

void File::read(std::optional<std::size_t> index, Frame& frame) const {
  index ? format_->read_step(*index, *frame.frame_) : format_->read(*frame.frame_);
}

PackedText::PackedText(Text path, Packing packing)
    : file_(std::make_shared<chemfiles::TextFile>(string(path), chemfiles::File::READ,
                                                  compression_of(packing))) {}

bool PackedText::has_ended() const { return file_->eof(); }

Text PackedText::read_line() const {
  const auto line = file_->readline();
  return {line.data(), line.size()};
}

void take_warnings(const std::function<void(Text)>& take) {
  for (const string& text : std::exchange(own_warnings(), {})) take(text);
}

bool is_mmcif(Text path) { return chemfiles::guess_format(string(path)).starts_with("mmCIF"); }

double atomic_weight(Text symbol) { return chemfiles::Atom(string(symbol)).mass(); }

}  // namespace kernos::io::chem
