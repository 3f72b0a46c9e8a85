// muParser parses; its byte code is then translated, so that the device can evaluate it.
#include "kernos/deck/expression.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <map>
#include <numbers>
#include <numeric>

#include "kernos/core/errors.hpp"

namespace kernos::deck {
namespace {

using enum Operation;

template <Operation Which>
double of_one(double a) {
  return apply(Which, a);
}

template <Operation Which>
double of_two(double a, double b) {
  return apply(Which, a, b);
}

template <Operation Which>
double of_many(const double* values, int count) {
  return std::accumulate(values + 1, values + count, values[0], of_two<Which>);
}

class Compiler {
 public:
  explicit Compiler(const Vocabulary& vocabulary) {
    parser_.EnableOptimizer(false);
    parser_.ClearFun();
    parser_.ClearConst();
    parser_.ClearInfixOprt();
    parser_.DefineConst("pi", std::numbers::pi);
    if (!vocabulary.variable.empty()) parser_.DefineVar(vocabulary.variable, variables_.data());
    for (int k = 0; k < 4 && vocabulary.variable.empty(); ++k)
      parser_.DefineVar(std::string(1, "xyzt"[k]), &variables_.at(k));
    if (vocabulary.has_value) parser_.DefineVar("u", &variables_.back());
    parser_.DefineInfixOprt("-", of_one<negate>);
    remember(of_one<negate>, negate);
    parser_.DefineInfixOprt("+", [](double a) { return a; });

    define<sqrt, abs, sign, floor, ceil, round>({"sqrt", "abs", "sign", "floor", "ceil", "round"});
    define<exp, log, log, log2, log10, erf, erfc>(
        {"exp", "log", "ln", "log2", "log10", "erf", "erfc"});
    define<sin, cos, tan, asin, acos, atan>({"sin", "cos", "tan", "asin", "acos", "atan"});
    define<sinh, cosh, tanh>({"sinh", "cosh", "tanh"});
    define<power, modulo, atan2, min, max>({"pow", "mod", "atan2", "min", "max"});
    for (const auto& [name, waveform] : vocabulary.waveforms) {
      if (parser_.GetFunDef().contains(name) || parser_.GetVar().contains(name))
        throw InputError(fmt::format("the waveform '{}' needs a name that is not taken", name));
      parser_.DefineFunUserData(
          name, +[](void* /*waveform*/, double time) { return time; },
          const_cast<Waveform*>(&waveform));
    }
  }
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler() = default;

  Formula compile(const std::string& text) {
    parser_.SetExpr(text);
    int results = 0;
    parser_.Eval(results);
    if (results != 1) throw InputError("a comma splits it in two; write decimals with a point");
    const mu::ParserByteCode& code = parser_.GetByteCode();
    for (const mu::SToken& token : std::span(code.GetBase(), code.GetSize())) translate(token);
    return Formula(program_);
  }

 private:
  template <class Function>
  void remember(Function* function, Operation operation) {
    functions_[reinterpret_cast<mu::erased_fun_type>(function)] = operation;
  }

  template <Operation... Which>
  void define(const std::array<const char*, sizeof...(Which)>& names) {
    auto name = names.begin();
    (define_one<Which>(*name++), ...);
  }

  template <Operation Which>
  void define_one(const char* name) {
    const auto add = [&](auto* function) {
      parser_.DefineFun(name, function);
      remember(function, Which);
    };
    if constexpr (Which == min || Which == max) {
      add(&of_many<Which>);
    } else if constexpr (operand_count(Which) == 2) {
      add(&of_two<Which>);
    } else {
      add(&of_one<Which>);
    }
  }

  void translate(const mu::SToken& token) {
    static const std::map<mu::ECmdCode, Operation> operators{
        {mu::cmLE, less_equal}, {mu::cmGE, greater_equal},
        {mu::cmNEQ, not_equal}, {mu::cmEQ, equal},
        {mu::cmLT, less},       {mu::cmGT, greater},
        {mu::cmADD, add},       {mu::cmSUB, subtract},
        {mu::cmMUL, multiply},  {mu::cmDIV, divide},
        {mu::cmPOW, power},     {mu::cmLAND, both},
        {mu::cmLOR, either},    {mu::cmENDIF, Operation::select}};
    if (const auto found = operators.find(token.Cmd); found != operators.end()) {
      emit(found->second);
    } else if (token.Cmd == mu::cmVAL) {
      emit(constant, token.Val.data2);
    } else if (token.Cmd == mu::cmVAR) {
      emit(std::array{x, y, z, t, u}.at(token.Val.ptr - variables_.data()));
    } else if (token.Cmd == mu::cmFUNC && token.Fun.cb._pUserData != nullptr) {
      emit_table(*static_cast<const Waveform*>(token.Fun.cb._pUserData));
    } else if (token.Cmd == mu::cmFUNC) {
      const auto function = functions_.find(token.Fun.cb._pRawFun);
      if (function == functions_.end()) return;  // a leading plus
      // A negative count marks a function of any number of arguments.
      const int times = token.Fun.argc < 0 ? -token.Fun.argc - 1 : 1;
      for (int k = 0; k < times; ++k) emit(function->second);
    } else if (token.Cmd == mu::cmASSIGN) {
      throw InputError("'=' assigns; compare with '=='");
    }
  }

  // One that repeats is shifted to start at 0.
  void emit_table(const Waveform& waveform) {
    const double start = waveform.period > 0 ? waveform.points[0][0] : 0;
    if (waveform.period > 0) {
      emit(constant, start);
      emit(subtract);
      emit(constant, waveform.period);
      emit(modulo);
    }
    program_.push_back({table, static_cast<double>(waveform.points.size())});
    for (const auto& [time, value] : waveform.points)
      program_.insert(program_.end(), {{datum, time - start}, {datum, value}});
  }

  void emit(Operation operation, double value = 0) {
    const int operands = operand_count(operation);
    depth_ += 1 - operands;
    if (depth_ > formula_stack_size) {
      throw InputError(fmt::format("it nests more than {} levels deep", formula_stack_size));
    }
    const auto is_constant = [](const Instruction& step) { return step.operation == constant; };
    const bool folds =
        operands > 0 && std::all_of(program_.end() - operands, program_.end(), is_constant);
    if (!folds && operation == power && is_constant(program_.back()) &&
        program_.back().constant == 2) {
      program_.back() = {square, 0};
      return;
    }
    program_.push_back({operation, value});
    if (folds) {
      const double result = evaluate(std::span(program_).last(operands + 1), {}, 0);
      program_.resize(program_.size() - operands);
      program_.back() = {constant, result};
    }
  }

  mu::Parser parser_;
  std::array<double, 5> variables_{};
  std::map<mu::erased_fun_type, Operation> functions_;
  std::vector<Instruction> program_;
  int depth_ = 0;
};

}  // namespace

Formula compile_expression(const std::string& text, const Vocabulary& vocabulary) {
  try {
    std::string line = text;
    std::ranges::replace_if(
        line, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
    return Compiler(vocabulary).compile(line);
  } catch (const mu::ParserError& error) {
    std::string reason = error.GetMsg();
    if (reason.ends_with('.')) reason.pop_back();
    throw InputError(
        fmt::format("{}; it may use {}, pi, + - * / ^ and functions such as sin", reason,
                    vocabulary.variable.empty()
                        ? (vocabulary.has_value ? "x, y, z, t, the value u" : "x, y, z, t")
                        : vocabulary.variable));
  }
}

}  // namespace kernos::deck
