// Points from files, one frame at a time.
#pragma once

#include <memory>

#include "kernos/core/frame.hpp"
#include "kernos/formats/input.hpp"

namespace kernos::io {

enum class FrameFormat { table, xyz, pdb, gro, lammps, npy, hdf5, array };

// By the ending, or for a LAMMPS dump by its first line. Refuses what is known not to be read.
FrameFormat frame_format_of(const Input& input);

// Whatever is wrong with the file comes as an InputError that names it, and the line.
class FrameReader {
 public:
  virtual ~FrameReader() = default;
  virtual std::optional<Frame> next() = 0;

  // Of what has been read so far.
  virtual std::vector<std::string> doubts() const { return {}; }
};

// Not for tables, which have read_table. `dataset` is for HDF5.
std::unique_ptr<FrameReader> open_frames(const Input& input, const std::string& dataset = "");

}  // namespace kernos::io
