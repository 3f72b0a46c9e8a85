#pragma once

#include <optional>

#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/output/plots/plots.hpp"

namespace kernos::io {

struct SlicePicture {
  std::string title;
  Quantity quantity;
  std::string length_unit;
  int normal = 2;
  std::int64_t layer = 0;        // along the normal
  std::optional<int> component;  // of a vector; its length when absent
};

// Cells with a label are drawn as solid. Only the first rank gets the picture.
std::string draw_slice(const SlicePicture& picture, const Grid& grid, const FieldAccess& field,
                       const FieldAccess& labels);

}  // namespace kernos::io
