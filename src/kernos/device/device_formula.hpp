#pragma once

#include <optional>

#include "kernos/core/formula.hpp"
#include "kernos/device/array.hpp"

namespace kernos {

// A formula that kernels can capture.
class DeviceFormula {
 public:
  DeviceFormula() = default;
  explicit DeviceFormula(const Formula& formula)
      : program_(to_device("kernos::formula", formula.program())) {}

  KERNOS_INLINE bool is_empty() const { return program_.size() == 0; }
  KERNOS_INLINE double operator()(const Vector3& at, double time) const {
    return evaluate({program_.data(), program_.size()}, at, time);
  }

 private:
  Array<Instruction> program_;
};

// Several, by number. An absent one is empty.
struct FormulaView {
  const Instruction* programs = nullptr;
  const int* starts = nullptr;

  KERNOS_INLINE bool has(int number) const { return starts[number] < starts[number + 1]; }
  KERNOS_INLINE double operator()(int number, const Vector3& at, double time,
                                  double value = 0) const {
    return evaluate({programs + starts[number], programs + starts[number + 1]}, at, time, value);
  }
};

class FormulaList {
 public:
  FormulaList() = default;
  explicit FormulaList(const std::vector<std::optional<Formula>>& formulas) {
    std::vector<Instruction> programs;
    std::vector<int> starts{0};
    for (const std::optional<Formula>& formula : formulas) {
      if (formula) {
        programs.insert(programs.end(), formula->program().begin(), formula->program().end());
        varies_in_time_ = varies_in_time_ || formula->varies_in_time();
      }
      starts.push_back(static_cast<int>(programs.size()));
    }
    programs_ = to_device("kernos::formulas", programs);
    starts_ = to_device("kernos::formula_starts", starts);
  }

  bool is_empty() const { return programs_.size() == 0; }
  bool varies_in_time() const { return varies_in_time_; }
  FormulaView view() const { return {programs_.data(), starts_.data()}; }

 private:
  Array<Instruction> programs_;
  Array<int> starts_;
  bool varies_in_time_ = false;
};

}  // namespace kernos
