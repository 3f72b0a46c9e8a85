// A number that may vary with x, y, z and t, as a postfix program that host and device can run. A
// material's may also vary with the value u.
#pragma once

#include <span>
#include <vector>

#include "kernos/core/box.hpp"
#include "kernos/core/portable.hpp"

namespace kernos {

// Grouped by the number of operands.
// clang-format off
enum class Operation : int {
  constant, x, y, z, t,
  negate, square, sqrt, abs, sign, floor, ceil, round, exp, log, log2, log10, erf, erfc,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh,
  add, subtract, multiply, divide, power, modulo, atan2, min, max,
  less, less_equal, greater, greater_equal, equal, not_equal, both, either,
  select,
  // Of one operand. Its constant counts the points that follow it as data: a time, then a value.
  table, datum,
  u
};
// clang-format on

constexpr int operand_count(Operation operation) {
  if (operation < Operation::negate || operation == Operation::u) return 0;
  if (operation < Operation::add || operation == Operation::table) return 1;
  return operation < Operation::select ? 2 : 3;
}

struct Instruction {
  Operation operation;
  double constant;

  bool operator==(const Instruction&) const = default;
};

inline constexpr int formula_stack_size = 32;

KERNOS_INLINE double apply(Operation operation, double a) {
  switch (operation) {
    case Operation::negate: return -a;
    case Operation::square: return a * a;
    case Operation::sqrt: return std::sqrt(a);
    case Operation::abs: return std::fabs(a);
    case Operation::sign: return a == 0 ? 0 : std::copysign(1.0, a);
    case Operation::floor: return std::floor(a);
    case Operation::ceil: return std::ceil(a);
    case Operation::round: return std::round(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::log2: return std::log2(a);
    case Operation::log10: return std::log10(a);
    case Operation::erf: return std::erf(a);
    case Operation::erfc: return std::erfc(a);
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::asin: return std::asin(a);
    case Operation::acos: return std::acos(a);
    case Operation::atan: return std::atan(a);
    case Operation::sinh: return std::sinh(a);
    case Operation::cosh: return std::cosh(a);
    default: return std::tanh(a);
  }
}

KERNOS_INLINE double apply(Operation operation, double a, double b) {
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return std::pow(a, b);
    case Operation::modulo: return a - b * std::floor(a / b);
    case Operation::atan2: return std::atan2(a, b);
    case Operation::min: return a < b || std::isnan(a) ? a : b;
    case Operation::max: return a > b || std::isnan(a) ? a : b;
    case Operation::less: return static_cast<double>(a < b);
    case Operation::less_equal: return static_cast<double>(a <= b);
    case Operation::greater: return static_cast<double>(a > b);
    case Operation::greater_equal: return static_cast<double>(a >= b);
    case Operation::equal: return static_cast<double>(a == b);
    case Operation::not_equal: return static_cast<double>(a != b);
    case Operation::both: return static_cast<double>(a != 0 && b != 0);
    default: return static_cast<double>(a != 0 || b != 0);
  }
}

// Linear between the points of a table, and level beyond its ends.
KERNOS_INLINE double look_up(const Instruction* table, double time) {
  const auto time_of = [table](int k) { return table[1 + 2 * k].constant; };
  const auto value_of = [table](int k) { return table[2 + 2 * k].constant; };
  int low = 0;
  int high = static_cast<int>(table->constant) - 1;
  if (time <= time_of(low)) return value_of(low);
  if (time >= time_of(high)) return value_of(high);
  while (high - low > 1) (time < time_of((low + high) / 2) ? high : low) = (low + high) / 2;
  return value_of(low) +
         (value_of(high) - value_of(low)) * (time - time_of(low)) / (time_of(high) - time_of(low));
}

// The instruction that runs next.
constexpr const Instruction* successor_of(const Instruction* step) {
  return step + 1 +
         (step->operation == Operation::table ? 2 * static_cast<int>(step->constant) : 0);
}

KERNOS_INLINE double evaluate(std::span<const Instruction> program, const Vector3& at, double time,
                              double value = 0) {
  std::array<double, formula_stack_size> stack;  // NOLINT(*-member-init): written before read
  stack[0] = 0;
  int size = 0;
  const Instruction* const end = program.data() + program.size();
  for (const Instruction* step = program.data(); step < end; step = successor_of(step)) {
    const Operation operation = step->operation;
    size -= operand_count(operation);
    double* const top = &stack[size++];
    if (operation == Operation::constant) {
      *top = step->constant;
    } else if (operation <= Operation::t) {
      *top = operation == Operation::t ? time : at[static_cast<int>(operation) - 1];
    } else if (operation == Operation::u) {
      *top = value;
    } else if (operation == Operation::select) {
      *top = top[0] != 0 ? top[1] : top[2];
    } else if (operation == Operation::table) {
      *top = look_up(step, top[0]);
    } else {
      *top = operand_count(operation) == 1 ? apply(operation, top[0])
                                           : apply(operation, top[0], top[1]);
    }
  }
  return stack[0];
}

class Formula {
 public:
  // Implicit, because a plain number is the usual formula.
  Formula(double constant = 0) : program_{{Operation::constant, constant}} {}
  explicit Formula(std::vector<Instruction> program) : program_(std::move(program)) {}

  double operator()(const Vector3& at, double time, double value = 0) const {
    return evaluate(program_, at, time, value);
  }

  const std::vector<Instruction>& program() const { return program_; }
  bool operator==(const Formula&) const = default;

  bool varies_in_time() const { return uses(Operation::t); }
  bool varies_with_value() const { return uses(Operation::u); }
  bool varies_along(int axis) const { return uses(static_cast<Operation>(axis + 1)); }
  bool varies_in_space() const { return varies_along(0) || varies_along(1) || varies_along(2); }
  bool is_constant() const {
    return program_.size() == 1 && program_[0].operation == Operation::constant;
  }
  bool is_zero() const { return is_constant() && program_[0].constant == 0; }

  // With something else in the place of u.
  Formula with_value(const Instruction& replacement) const {
    Formula other = *this;
    for (Instruction& step : other.program_)
      step = step.operation == Operation::u ? replacement : step;
    return other;
  }

 private:
  bool uses(Operation operation) const {
    return std::any_of(program_.begin(), program_.end(),
                       [&](const Instruction& step) { return step.operation == operation; });
  }

  std::vector<Instruction> program_;
};

using VectorFormula = std::array<Formula, 3>;

}  // namespace kernos
