#pragma once

#include <string>

#include "kernos/core/formula.hpp"

namespace kernos::deck {

// Compiles an expression in x, y, z, t and pi. Throws an InputError that says what is wrong.
Formula compile_expression(const std::string& text);

}  // namespace kernos::deck
