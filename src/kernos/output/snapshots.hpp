// Snapshots in HDF5, and the XDMF index through which ParaView reads them as a time series.
#pragma once

#include <vector>

#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

inline constexpr std::int64_t results_format_version = 1;

struct Snapshot {
  std::string file;  // beside the index
  std::int64_t step;
  double time;
  std::vector<std::string> datasets{};  // that it holds
  Box cells{};                          // likewise
};

// Adds its datasets and its cells to a snapshot that has been written on that grid.
Snapshot read_contents(const Path& folder, Snapshot snapshot, const Grid& grid);

void write_snapshot(const Path& folder, const Snapshot& snapshot, const Grid& grid,
                    const std::vector<FieldAccess>& fields);

// Of `fields`, each snapshot shows those that it holds.
void write_index(const Path& path, const std::vector<Snapshot>& snapshots, const Grid& grid,
                 const std::vector<FieldAccess>& fields);

}  // namespace kernos::io
