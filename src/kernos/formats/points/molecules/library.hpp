// The files that chemfiles reads for us: binary trajectories and topologies.
#pragma once

#include "kernos/formats/points/reader.hpp"

namespace kernos::io {

// A `format` is chemfiles' name for it.
std::string cif_variant_of(const Path& path);
std::optional<std::string> length_unit_in(const std::string& format);
std::unique_ptr<FrameReader> open_in_library(const Path& path, const std::string& format);

// Those of CONECT records and of standard residues, among the atoms that our own reader has found.
// None if chemfiles sees other residues, as it does once their numbers wrap around.
std::vector<std::array<int, 2>> read_pdb_bonds(const Path& path, const Topology& topology);

}  // namespace kernos::io
