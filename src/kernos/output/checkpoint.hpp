#pragma once

#include <vector>

#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

inline constexpr std::int64_t checkpoint_format_version = 2;

struct CheckpointHeader {
  std::string deck;   // resolved, in TOML
  std::string state;  // all that is not a field, in JSON
};

// The file appears whole or not at all.
void write_checkpoint(const Path& path, const CheckpointHeader& header,
                      const std::vector<FieldAccess>& fields, const Grid& grid);

// Reads everything, and throws unless every checksum holds.
CheckpointHeader verify_checkpoint(const Path& path);

void load_checkpoint(const Path& path, const std::vector<FieldAccess>& fields, const Grid& grid);

}  // namespace kernos::io
