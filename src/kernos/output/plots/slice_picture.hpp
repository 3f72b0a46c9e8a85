#pragma once

#include <optional>

#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::run {

struct SlicePicture {
  std::string title;
  int normal = 2;
  std::int64_t layer = 0;        // along the normal
  std::optional<int> component;  // of a vector; its length when absent
};

// Cells with a label are drawn as solid.
void draw_slice(const io::Path& path, const SlicePicture& picture, const Grid& grid,
                const FieldAccess& field, const FieldAccess& labels);

}  // namespace kernos::run
