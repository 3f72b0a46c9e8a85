#pragma once

#include "kernos/formats/files.hpp"

namespace kernos::io {

// Replaces the file by a time series of those <Grid> elements.
inline void write_time_series(const Path& path, const std::string& name, const std::string& grids) {
  replace_text(path, R"(<?xml version="1.0"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name=")" + name +
                         R"(" GridType="Collection" CollectionType="Temporal">
)" + grids + "    </Grid>\n  </Domain>\n</Xdmf>\n");
}

}  // namespace kernos::io
