// The main program that the apps share.
#pragma once

#include "kernos/cases/kind.hpp"

namespace kernos {

// Returns the exit status: 0 finished, 1 failed, 2 bad input, 3 stopped with a checkpoint.
int run_app(cases::Kind (*make_kind)(), int argc, const char* const* argv) noexcept;

}  // namespace kernos
