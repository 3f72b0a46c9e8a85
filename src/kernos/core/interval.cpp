#include "kernos/core/interval.hpp"

#include <numbers>

namespace kernos {
namespace {

constexpr Interval anything{-HUGE_VAL, HUGE_VAL};

Interval hull(std::initializer_list<double> values) {
  const bool is_known =
      std::ranges::none_of(values, [](double value) { return std::isnan(value); });
  return is_known ? Interval{std::min(values), std::max(values)} : anything;
}

bool holds_zero(Interval a) { return a.low <= 0 && 0 <= a.high; }
bool is_zero(Interval a) { return a.low == 0 && a.high == 0; }

// Whether it holds first + k period, for a whole k.
bool holds_one_of(Interval a, double first, double period) {
  return std::ceil((a.low - first) / period) <= std::floor((a.high - first) / period);
}

// Between its turning points, a function has its extremes at the ends.
Interval bounds_after(Operation operation, Interval a) {
  using enum Operation;
  constexpr double pi = std::numbers::pi;
  if (operation == sqrt || operation == log || operation == log2 || operation == log10)
    a.low = std::max(a.low, 0.0);
  Interval result = hull({apply(operation, a.low), apply(operation, a.high)});
  if ((operation == square || operation == abs || operation == cosh) && holds_zero(a))
    result.low = apply(operation, 0);
  if (operation == tan && holds_one_of(a, pi / 2, pi)) return anything;
  if (operation != sin && operation != cos) return result;
  const double crest = operation == sin ? pi / 2 : 0;
  return {holds_one_of(a, crest + pi, 2 * pi) ? -1 : result.low,
          holds_one_of(a, crest, 2 * pi) ? 1 : result.high};
}

Interval bounds_after(Operation operation, Interval a, Interval b) {
  using enum Operation;
  if (operation == multiply && (is_zero(a) || is_zero(b))) return {};
  if ((operation == divide || operation == modulo) && holds_zero(b)) return anything;
  if (operation == power && a.low < 0 && b.low != b.high) return anything;
  if (operation == atan2 && holds_zero(a) && b.low <= 0)
    return {-std::numbers::pi, std::numbers::pi};
  if (operation == modulo) {
    const Interval turns = bounds_after(floor, bounds_after(divide, a, b));
    if (turns.low != turns.high) return hull({0, b.low, b.high});
  }
  const bool may_be_equal = a.low <= b.high && b.low <= a.high;
  if ((operation == equal || operation == not_equal) && may_be_equal &&
      (a.low != a.high || b.low != b.high))
    return {0, 1};
  const auto at = [&](double first, double second) { return apply(operation, first, second); };
  // A power and a truth value also turn at 0.
  const bool turns = operation == power || operation == both || operation == either;
  const double middle = turns && holds_zero(a) ? 0 : a.low;
  return hull({at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high),
               at(middle, turns && holds_zero(b) ? 0 : b.low), at(middle, b.high)});
}

Interval bounds_in_table(const Instruction* table, Interval times) {
  Interval result = hull({look_up(table, times.low), look_up(table, times.high)});
  if (times.low == times.high) return result;
  for (const Instruction* point = table + 1; point < successor_of(table); point += 2) {
    if (point->constant >= times.high) break;
    if (point->constant > times.low) result = hull({result.low, result.high, point[1].constant});
  }
  return result;
}

}  // namespace

Interval bounds_of(const Formula& formula, const std::array<Interval, 4>& variables) {
  std::array<Interval, formula_stack_size + 2> stack{};
  int size = 0;
  const std::vector<Instruction>& program = formula.program();
  for (const Instruction* step = program.data(); step <= &program.back();
       step = successor_of(step)) {
    const auto [operation, constant] = *step;
    size -= operand_count(operation);
    const auto [a, b, c] = std::array{stack[size], stack[size + 1], stack[size + 2]};
    Interval& result = stack[size++];
    if (operation == Operation::constant) {
      result = {constant, constant};
    } else if (operation <= Operation::t) {
      result = variables[static_cast<int>(operation) - 1];
    } else if (operation == Operation::u) {
      result = anything;
    } else if (operation == Operation::select) {
      result = !holds_zero(a) ? b : (is_zero(a) ? c : hull({b.low, b.high, c.low, c.high}));
    } else if (operation == Operation::table) {
      result = bounds_in_table(step, a);
    } else {
      result = operand_count(operation) == 1 ? bounds_after(operation, a)
                                             : bounds_after(operation, a, b);
    }
  }
  return stack[0];
}

}  // namespace kernos
