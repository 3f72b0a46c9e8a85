// One file for each format.
#pragma once

#include "kernos/formats/points/reader.hpp"

namespace kernos::io {

std::unique_ptr<FrameReader> open_xyz(const Path& path);
std::unique_ptr<FrameReader> open_pdb(const Path& path);
std::unique_ptr<FrameReader> open_gro(const Path& path);
std::unique_ptr<FrameReader> open_lammps(const Path& path);
std::unique_ptr<FrameReader> open_npy(const Path& path);
std::unique_ptr<FrameReader> open_hdf5(const Path& path, const std::string& dataset);
std::unique_ptr<FrameReader> open_array(const Path& name, const HostArray& array);

}  // namespace kernos::io
