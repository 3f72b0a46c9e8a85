#pragma once

#include "kernos/core/cell_values.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/formats/hdf5.hpp"
#include "kernos/formats/images/image.hpp"

namespace kernos::io {

// A finite number for each cell, from any image, or from an array or an HDF5 dataset whose further
// last axis holds one for each axis. Throws an InputError that names both shapes if they differ.
CellValues read_cell_values(const Input& input, const DatasetChoice& dataset, const Grid& grid);

}  // namespace kernos::io
