#pragma once

#include "kernos/formats/hdf5.hpp"
#include "kernos/formats/images/patches.hpp"

namespace kernos::io {

struct NpyHeader {
  Shape shape;
  SampleType type;
  bool is_fortran_order;
  std::int64_t offset;  // of the values
};

// Refuses a file that is shorter than its header says.
NpyHeader read_npy_header(const Path& path);

}  // namespace kernos::io
