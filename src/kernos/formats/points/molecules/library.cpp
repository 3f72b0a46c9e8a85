#include "kernos/formats/points/molecules/library.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "kernos/core/errors.hpp"
#include "kernos/formats/crash_note.hpp"
#include "kernos/formats/points/elements.hpp"
#include "kernos/formats/points/molecules/packed_text.hpp"

namespace kernos::io {
namespace {

// Each atom's number without the alternate locations, of which a residue keeps its first; -1 for
// those.
std::vector<int> kept_numbers(const chem::Atoms& given) {
  std::map<int, std::string_view> first_letters;
  std::vector<int> numbers;
  for (int kept = 0; const chem::Atom& atom : given.atoms) {
    const bool is_alternate =
        !atom.alternate.empty() &&
        first_letters.emplace(atom.residue, atom.alternate).first->second != atom.alternate;
    numbers.push_back(is_alternate ? -1 : kept++);
  }
  return numbers;
}

Topology topology_of(const chem::Atoms& given, const std::string& format) {
  const bool has_charges =
      format == "TPR" || format == "PSF" || format == "LAMMPS Data" || format == "MOL2";
  const std::vector<int> numbers = kept_numbers(given);
  Topology topology;
  for (const auto& [name, id, labels] : given.residues) {
    topology.residues.push_back({std::string(name), id});
    for (const auto& [key, text] : labels) topology.residues.back().labels.emplace(key, text);
  }
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (numbers[k] < 0) continue;
    const auto& [name, type, alternate, mass, charge, residue] = given.atoms[k];
    const bool is_element = format != "PSF" && !type.empty();
    topology.atoms.push_back(
        {std::string(name), std::string(type),
         is_element ? std::string(type)
                    : guess_element(name, residue < 0 ? "" : given.residues[residue].name),
         residue,
         mass > 0 || format == "TPR" || format == "PSF" ? std::optional(mass) : std::nullopt,
         has_charges ? std::optional(charge) : std::nullopt});
  }
  for (const auto& [a, b] : given.bonds) {
    if (numbers.at(a) >= 0 && numbers.at(b) >= 0)
      topology.bonds.push_back({numbers[a], numbers[b]});
  }
  return topology;
}

// What else may be why chemfiles cannot read a sound file.
std::string_view limit_of(const std::string& format) {
  if (format == "TPR") return " of GROMACS 4 to 2022 (for a newer one give a GRO file)";
  return format == "LAMMPS Data"
             ? " with its style named, as in 'Atoms # full', and no gap in its ids"
             : "";
}

class LibraryReader final : public FrameReader {
 public:
  LibraryReader(Path path, std::string format)
      : path_(std::move(path)),
        format_(std::move(format)),
        angstroms_(length_unit_in(format_) == "nm" ? 10 : 1),
        is_binary_(format_ == "XTC" || format_ == "TRR" || format_ == "DCD" ||
                   format_.starts_with("Amber")),
        file_(open()) {
    try {
      count_ = format_ == "PSF" ? 1 : file_.frame_count();
    } catch (const std::exception& error) {
      refuse(error.what());
    }
    note_warnings();
  }

  std::optional<Frame> next() override {
    if (next_ == count_) return check_end(), std::nullopt;
    if (format_ == "PSF" && !names_atoms_)
      throw InputError(path_.string() + ": holds no positions; give it as points.topology");
    if (const auto fault = read(next_++)) refuse(*fault);
    note_warnings();
    if (!frame_.has_positions())
      throw InputError(path_.string() +
                       ": a frame holds only velocities or forces; pass such frames by with "
                       "points.start and points.stride");
    return converted();
  }

  // The index of a file that is cut promises frames that it lacks, and a long run should know that
  // before it starts.
  bool skip() override {
    if (next_ == count_) return check_end(), false;
    if (is_binary_ && !whole_count_) whole_count_ = count_whole_frames();
    if (next_++ == whole_count_) refuse(read(next_ - 1).value_or(""));
    return true;
  }

  std::vector<std::string> doubts() const override { return doubts_; }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    if (is_binary_ && fault.find("failed to read") != std::string_view::npos)
      throw InputError(path_.string() + ": is cut short");
    throw InputError(fmt::format("{}: is damaged, or no {} file{}; chemfiles says: {}",
                                 path_.string(), format_, limit_of(format_), fault));
  }

  chem::File open() const try {
    const CrashNote note(path_.string() +
                         ": has a damaged heading, on which chemfiles has crashed");
    if (format_ == "PSF" && read_text(path_).find("!NBOND") == std::string::npos)
      throw InputError("it has no !NBOND");
    return {path_.native(), format_, packing_of(path_)};
  } catch (const std::exception& error) {
    refuse(error.what());
  }

  void note_warnings() {
    chem::take_warnings([&](std::string_view text) {
      // Those of the other formats are about the names of atoms.
      const bool may_change_results =
          is_binary_ || format_ == "TPR" || text.find("atom style") != std::string::npos;
      if (may_change_results) doubts_.push_back(fmt::format("{}: {}", path_.string(), text));
    });
  }

  // Returns the fault, if there is one.
  std::optional<std::string> read(std::size_t index) try {
    const CrashNote note(
        fmt::format("{}: is damaged, and chemfiles has crashed on it (in its frame {}, from 0)",
                    path_.string(), index));
    if (!is_binary_) frame_ = chem::Frame();
    frame_.set_cell({});
    const bool has_one_frame = format_ == "PSF" || format_ == "LAMMPS Data";
    file_.read(has_one_frame ? std::nullopt : std::optional(index), frame_);
    return std::nullopt;
  } catch (const std::exception& error) {
    return error.what();
  }

  std::size_t count_whole_frames() {
    if (!read(count_ - 1)) return count_;
    std::size_t whole = 0;
    for (std::size_t faulty = count_ - 1; whole < faulty;) {
      const std::size_t middle = (whole + faulty) / 2;
      read(middle) ? faulty = middle : whole = middle + 1;
    }
    return whole;
  }

  // chemfiles ends its index without a word at a frame that is cut or damaged. So this reads on,
  // which must fail at once for want of bytes.
  void check_end() {
    if (std::exchange(has_checked_end_, true) || !is_binary_ || format_.starts_with("Amber"))
      return;
    if (const auto fault = count_ > 0 ? read(count_ - 1) : std::nullopt) refuse(*fault);
    chem::Frame rest;
    try {
      file_.read(format_ == "DCD" ? std::optional(count_) : std::nullopt, rest);
    } catch (const std::exception& error) {
      // A DCD frame without a cell has its size before it is read, but there the heading warns.
      const bool has_begun =
          rest.cell() != Cell().vectors || (format_ != "DCD" && !rest.positions().empty());
      const std::string_view fault = error.what();
      const bool lacks_first_number = fault.find("read 4 bytes") != std::string::npos ||
                                      fault.find("read 8 bytes") != std::string::npos;
      if (has_begun || !lacks_first_number) refuse(fault);
      return;
    }
    refuse("the sizes in a frame's heading hide the frames after it");
  }

  Frame converted() {
    Frame frame{{}, cell()};
    const chem::Atoms atoms = is_binary_ ? chem::Atoms() : frame_.atoms();
    const std::vector<int> numbers = kept_numbers(atoms);
    const std::span<const Vector3> positions = frame_.positions();
    frame.points.coordinates.reserve(3 * positions.size());
    for (std::size_t atom = 0; atom < positions.size(); ++atom) {
      if (!is_binary_ && numbers[atom] < 0) continue;
      for (const double value : positions[atom]) {
        // NetCDF marks what was never written by 1e37.
        if (!(std::abs(value) < 1e30)) refuse(fmt::format("atom {} is at {}", atom, value));
        frame.points.coordinates.push_back(value / angstroms_);
      }
    }
    if (is_binary_) return frame;
    if (positions.empty()) refuse("no atom was found; lines must end in LF or CRLF");
    // chemfiles leaves those that a data file lacks at the origin.
    const auto missing = std::ranges::count(atoms.atoms, "", &chem::Atom::type);
    if (format_ == "LAMMPS Data" && missing > 0)
      throw InputError(fmt::format("{}: is cut short; it lacks {} atoms", path_.string(), missing));
    frame.topology = topology_of(atoms, format_);
    for (const Topology::Atom& atom : frame.topology.atoms) frame.species.add(atom.element);
    frame.is_crystal = format_ == "mmCIF";
    return frame;
  }

  std::optional<Cell> cell() const {
    const std::array<Vector3, 3> given = frame_.cell();
    Cell cell;
    for (int k = 0; k < 3; ++k) {
      for (int axis = 0; axis < 3; ++axis) {
        // A right angle's cosine comes as 6e-17, which would make the cell a tilted one.
        const bool is_zero = std::abs(given[k][axis]) < 1e-14 * std::abs(given[k][k]);
        cell.vectors[k][axis] = is_zero ? 0 : given[k][axis] / angstroms_;
      }
      cell.periodic[k] = cell.vectors[k] != Vector3{};
    }
    // mmCIF gives a structure without a cell one of 1 Å.
    const bool is_placeholder = format_ == "mmCIF" && given[0][0] <= 1;
    return is_placeholder || cell.periodic == std::array<bool, 3>{} ? std::nullopt
                                                                    : std::optional(cell);
  }

  Path path_;
  std::string format_;
  double angstroms_;  // in the file's unit; chemfiles converts every format to them
  bool is_binary_;    // a trajectory of positions alone
  chem::File file_;
  chem::Frame frame_;
  std::size_t count_ = 0, next_ = 0;
  std::optional<std::size_t> whole_count_;
  bool has_checked_end_ = false;
  std::vector<std::string> doubts_;
};

}  // namespace

std::string cif_variant_of(const Path& path) try {
  return chem::is_mmcif(path.native()) ? "mmCIF" : "CIF";
} catch (const std::runtime_error&) {
  throw InputError(path.string() + ": needs its ending in lower case; rename it");
}

std::optional<std::string> length_unit_in(const std::string& format) {
  if (format == "LAMMPS Data") return std::nullopt;
  return format == "XTC" || format == "TRR" || format == "TPR" ? "nm" : "Å";
}

std::unique_ptr<FrameReader> open_in_library(const Path& path, const std::string& format) {
  return std::make_unique<LibraryReader>(path, format);
}

std::vector<std::array<int, 2>> read_pdb_bonds(const Path& path, const Topology& topology) try {
  chem::Frame frame;
  chem::File(path.native(), "PDB", packing_of(path)).read(0, frame);
  // They tell of atoms that lack bonds, which the caller sees itself.
  chem::take_warnings([](std::string_view /*text*/) {});
  const Topology theirs = topology_of(frame.atoms(), "PDB");
  const bool agrees = theirs.residues.size() == topology.residues.size() &&
                      theirs.atoms.size() == topology.atoms.size();
  return agrees ? theirs.bonds : std::vector<std::array<int, 2>>{};
} catch (const std::runtime_error& error) {
  throw InputError(
      fmt::format("{}: its bonds cannot be read; chemfiles says: {}", path.string(), error.what()));
}

}  // namespace kernos::io
