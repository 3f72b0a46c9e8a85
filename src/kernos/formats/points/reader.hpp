// Points from files, one frame at a time.
#pragma once

#include <memory>

#include "kernos/core/frame.hpp"
#include "kernos/formats/input.hpp"

namespace kernos::io {

enum class FrameFormat { table, xyz, pdb, gro, lammps, npy, hdf5, array, chemfiles };

// By the ending, or for LAMMPS by the first lines. Refuses what is known not to be read.
FrameFormat frame_format_of(const Input& input);

// The one that the file's format prescribes, if any.
std::optional<std::string> length_unit_of(const Input& input);

// Whatever is wrong with the file comes as an InputError that names it, and the line if it has any.
class FrameReader {
 public:
  virtual ~FrameReader() = default;
  virtual std::optional<Frame> next() = 0;

  // Passes a frame without decoding it. False at the end.
  virtual bool skip() = 0;

  // Of what has been read so far.
  virtual std::vector<std::string> doubts() const { return {}; }

  // From now on the frames have a topology, where the format has one.
  void name_atoms() { names_atoms_ = true; }

 protected:
  bool names_atoms_ = false;
};

// Not for tables, which have read_table. `dataset` is for HDF5.
std::unique_ptr<FrameReader> open_frames(const Input& input, const std::string& dataset = "");

}  // namespace kernos::io
