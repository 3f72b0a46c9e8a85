#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/formats.hpp"
#include "kernos/formats/points/molecules/library.hpp"
#include "kernos/formats/points/molecules/packed_text.hpp"

namespace kernos::io {
namespace {

// In lower case, and from before that of the compression.
std::string ending_of(const Path& path) {
  return lower_case((is_packed_text(path) ? path.stem() : path).extension().string());
}

std::string start_of(const Path& path) {
  std::string start(4096, ' ');
  open_text(path)(start.data(), start.size());
  return start;
}

// chemfiles' name for one that it reads for us.
std::optional<std::string> library_format_of(const Path& path) {
  static const std::map<std::string, std::string> names{{".xtc", "XTC"},
                                                        {".trr", "TRR"},
                                                        {".tpr", "TPR"},
                                                        {".dcd", "DCD"},
                                                        {".nc", "Amber NetCDF"},
                                                        {".ncdf", "Amber NetCDF"},
                                                        {".netcdf", "Amber NetCDF"},
                                                        {".ncrst", "Amber Restart"},
                                                        {".psf", "PSF"},
                                                        {".mmcif", "mmCIF"},
                                                        {".mol2", "MOL2"},
                                                        {".sdf", "SDF"},
                                                        {".mol", "SDF"}};
  const std::string ending = ending_of(path);
  if (names.contains(ending)) return names.at(ending);
  if (ending == ".cif") return cif_variant_of(path);
  // Its files have no ending of their own, and many a table is called .data.
  const std::string start = start_of(path);
  return start.find("xlo xhi") != std::string::npos && start.find(" atoms") != std::string::npos
             ? std::optional("LAMMPS Data")
             : std::nullopt;
}

}  // namespace

FrameFormat frame_format_of(const Input& input) {
  if (input.array) return FrameFormat::array;
  const Path& path = input.path;
  const std::string ending = ending_of(path);
  const auto is_one_of = [&](std::initializer_list<const char*> endings) {
    return std::ranges::count(endings, ending) > 0;
  };
  if (is_one_of({".bz2", ".zst", ".zip", ".npz"}))
    throw InputError(path.string() + ": is compressed, and not by gzip or xz; unpack it first");
  if (is_packed_text(path) && is_one_of({".npy", ".h5", ".hdf5", ".xtc", ".trr", ".tpr", ".dcd",
                                         ".nc", ".ncdf", ".netcdf", ".ncrst", ".psf"}))
    throw InputError(path.string() + ": is compressed, which its format cannot be; unpack it");
  if (is_one_of({".xlsx", ".xls", ".ods"}))
    throw InputError(path.string() + ": is a spreadsheet; save it as CSV");
  if (is_one_of({".prmtop", ".parm7", ".top", ".itp"}))
    throw InputError(path.string() +
                     ": is a topology that is not read; give a TPR, PSF, MOL2, PDB or GRO file");
  if (is_one_of({".gsd", ".tng", ".cube", ".ply", ".vtk", ".vtp", ".vtu", ".obj", ".stl", ".las",
                 ".pcd", ".json", ".parquet", ".mat", ".fits"}))
    throw InputError(path.string() +
                     ": is in a format that is not read; convert it to XYZ, PDB or CSV");
  if (is_one_of({".xyz", ".extxyz"})) return FrameFormat::xyz;
  if (is_one_of({".pdb", ".ent"})) return FrameFormat::pdb;
  if (ending == ".gro") return FrameFormat::gro;
  if (ending == ".npy") return FrameFormat::npy;
  if (is_one_of({".h5", ".hdf5"})) return FrameFormat::hdf5;
  if (is_one_of({".lammpstrj", ".dump"})) return FrameFormat::lammps;
  if (library_format_of(path)) return FrameFormat::chemfiles;
  return start_of(path).find("ITEM:") < 12 ? FrameFormat::lammps : FrameFormat::table;
}

std::optional<std::string> length_unit_of(const Input& input) {
  switch (frame_format_of(input)) {
    case FrameFormat::gro: return "nm";
    case FrameFormat::pdb: return "Å";
    case FrameFormat::chemfiles: return length_unit_in(library_format_of(input.path).value_or(""));
    default: return std::nullopt;
  }
}

std::unique_ptr<FrameReader> open_frames(const Input& input, const std::string& dataset) {
  const Path& path = input.path;
  if (input.array) return open_array(path, *input.array);
  switch (frame_format_of(path)) {
    case FrameFormat::pdb: return open_pdb(path);
    case FrameFormat::gro: return open_gro(path);
    case FrameFormat::lammps: return open_lammps(path);
    case FrameFormat::npy: return open_npy(path);
    case FrameFormat::hdf5: return open_hdf5(path, dataset);
    case FrameFormat::chemfiles: return open_in_library(path, library_format_of(path).value_or(""));
    default: return open_xyz(path);
  }
}

}  // namespace kernos::io
