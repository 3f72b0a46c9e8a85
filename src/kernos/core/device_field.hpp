// A number for each cell in one solver's memory, as another's kernels reach it.
#pragma once

#include "kernos/core/layout.hpp"
#include "kernos/core/portable.hpp"

namespace kernos {

struct DeviceField {
  void* values;
  bool is_single;
  Layout layout;
  double datum = 0;  // that the values are stored less

  // The value less a level. Near that level it keeps all the digits that are stored.
  KERNOS_INLINE double above(double level, const Index3& cell) const {
    const std::int64_t offset = layout.offset_of(cell);
    return (datum - level) + (is_single ? static_cast<double>(static_cast<float*>(values)[offset])
                                        : static_cast<double*>(values)[offset]);
  }

  template <class Real>
  KERNOS_INLINE void set(const Index3& cell, Real value) const {
    const std::int64_t offset = layout.offset_of(cell);
    if (is_single) {
      static_cast<float*>(values)[offset] = static_cast<float>(value);
    } else {
      static_cast<double*>(values)[offset] = static_cast<double>(value);
    }
  }
};

}  // namespace kernos
