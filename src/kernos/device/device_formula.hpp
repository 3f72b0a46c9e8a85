#pragma once

#include "kernos/core/formula.hpp"
#include "kernos/device/array.hpp"

namespace kernos {

// A formula that kernels can capture.
class DeviceFormula {
 public:
  DeviceFormula() = default;
  explicit DeviceFormula(const Formula& formula)
      : program_(to_device("kernos::formula", formula.program())) {}

  KERNOS_INLINE double operator()(const Vector3& at, double time) const {
    return evaluate({program_.data(), program_.size()}, at, time);
  }

 private:
  Array<Instruction> program_;
};

}  // namespace kernos
