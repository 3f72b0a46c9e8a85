#pragma once

#include "kernos/core/box.hpp"

namespace kernos::geometry {

// Labels in the host's or the device's memory.
struct LabelView {
  Box box;
  const std::uint8_t* values;  // null when there are no bodies

  constexpr std::uint8_t operator()(const Index3& cell) const {
    return values == nullptr ? 0 : values[box.offset_of(cell)];
  }
};

}  // namespace kernos::geometry
