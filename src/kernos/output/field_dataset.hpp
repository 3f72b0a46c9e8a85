// Fields as HDF5 datasets (nz, ny, nx) or (nz, ny, nx, components). Each rank moves its own box, in
// bounded slabs.
#pragma once

#include "kernos/core/grid.hpp"
#include "kernos/formats/hdf5.hpp"

namespace kernos::io {

// A sum over the values, each hashed with its position, so they may be taken in any order.
std::uint64_t checksum_of(std::span<const std::byte> values, std::int64_t element_bytes,
                          std::int64_t first = 0);

enum class Checksums { without, with };

// The file appears whole or not at all. The first rank calls `begin` to write all else.
void write_fields(const Path& path, const std::function<void(const Hdf5File&)>& begin,
                  const std::vector<FieldAccess>& fields, const Grid& grid, Checksums checksums);

void read_field(const Hdf5File& file, const FieldAccess& field, const Grid& grid);

// Of a field of whatever size. The ranks' results add up to its checksum.
std::uint64_t share_of_checksum(const Dataset& dataset);

}  // namespace kernos::io
