#include "kernos/core/errors.hpp"
#include "kernos/formats/numbers.hpp"
#include "kernos/formats/points/formats.hpp"

namespace kernos::io {

FrameFormat frame_format_of(const Input& input) {
  if (input.array) return FrameFormat::array;
  const Path& path = input.path;
  const std::string ending = lower_case(path.extension().string());
  const auto is_one_of = [&](std::initializer_list<const char*> endings) {
    return std::ranges::count(endings, ending) > 0;
  };
  if (is_one_of({".gz", ".bz2", ".xz", ".zip", ".npz"}))
    throw InputError(path.string() + ": is compressed; unpack it first");
  if (is_one_of({".xlsx", ".xls", ".ods"}))
    throw InputError(path.string() + ": is a spreadsheet; save it as CSV");
  if (is_one_of({".dcd", ".xtc", ".trr", ".nc",     ".cif",  ".mol2", ".gsd",     ".mol",
                 ".sdf", ".psf", ".tpr", ".prmtop", ".cube", ".ply",  ".vtk",     ".vtp",
                 ".vtu", ".obj", ".stl", ".las",    ".pcd",  ".json", ".parquet", ".mat"}))
    throw InputError(path.string() +
                     ": is in a format that is not read; convert it to XYZ, PDB or CSV");
  if (is_one_of({".xyz", ".extxyz"})) return FrameFormat::xyz;
  if (is_one_of({".pdb", ".ent"})) return FrameFormat::pdb;
  if (ending == ".gro") return FrameFormat::gro;
  if (ending == ".npy") return FrameFormat::npy;
  if (is_one_of({".h5", ".hdf5"})) return FrameFormat::hdf5;
  std::string start(16, ' ');
  open_input(path).read(start.data(), std::ssize(start));
  const bool is_dump =
      is_one_of({".lammpstrj", ".dump"}) || start.find("ITEM:") != std::string::npos;
  return is_dump ? FrameFormat::lammps : FrameFormat::table;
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
    default: return open_xyz(path);
  }
}

}  // namespace kernos::io
