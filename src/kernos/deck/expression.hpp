#pragma once

#include <map>
#include <string>

#include "kernos/core/formula.hpp"

namespace kernos::deck {

// A function of time from a table, with rising times.
struct Waveform {
  std::vector<std::array<double, 2>> points{{0, 1}};  // a time and a value
  double period = 0;                                  // 0 if it does not repeat
};

// What an expression may use besides numbers, pi and the usual functions.
struct Vocabulary {
  std::string variable{};  // takes the place of x, and then y, z and t are unknown
  std::map<std::string, Waveform> waveforms{};
  bool has_value = false;  // u
};

// Throws an InputError that says what is wrong.
Formula compile_expression(const std::string& text, const Vocabulary& vocabulary = {});

}  // namespace kernos::deck
