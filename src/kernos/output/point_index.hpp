// The XDMF index through which ParaView reads points and their values, frame by frame.
#pragma once

#include <span>

#include "kernos/formats/files.hpp"

namespace kernos::io {

struct PointValues {
  std::string dataset;
  bool holds_integers;
};

// `file` lies beside the index. It holds `/points`, with three columns, and a number for each point
// in each of the other datasets. `starts` has each frame's first point, and the total at its end.
void write_point_index(const Path& path, const std::string& file,
                       const std::vector<PointValues>& values,
                       std::span<const std::int64_t> starts);

}  // namespace kernos::io
