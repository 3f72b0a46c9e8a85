// A field as an HDF5 dataset (nz, ny, nx) or (nz, ny, nx, components), moved in bounded slabs.
#pragma once

#include "kernos/io/hdf5.hpp"

namespace kernos::io {

// Sees each slab's values, and the number of the slab's first value in the whole dataset.
using SlabVisitor = std::function<void(std::int64_t first, std::span<const std::byte> values)>;

Dataset write_field(const Hdf5File& file, const FieldAccess& field, const Box& whole,
                    const SlabVisitor& visit = {});

void read_field(const Hdf5File& file, const FieldAccess& field, const Box& whole);

// Reads a field of whatever size, only to look at it.
void scan_field(const Dataset& dataset, const SlabVisitor& visit);

}  // namespace kernos::io
