// Surfaces with values on them, in HDF5, and the XDMF index that makes a time series of them.
#pragma once

#include <vector>

#include "kernos/formats/files.hpp"

namespace kernos::io {

struct Surface {
  struct Field {
    std::string name;
    std::int64_t components;
    std::vector<float> values;  // at the corners
  };

  std::vector<double> corners;              // three coordinates each
  std::vector<std::int64_t> quads;          // four corners each
  std::vector<std::int64_t> bodies, parts;  // of each quad
  std::vector<Field> fields;
};

// Both return the file's entry for the index.
std::string write_surface(const Path& path, std::int64_t step, double time, const Surface& surface);
std::string describe_surface_file(const Path& path);

}  // namespace kernos::io
