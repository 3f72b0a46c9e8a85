#pragma once

#include "kernos/cases/pairs/task.hpp"

namespace kernos::pairs {

// The datasets of a finished job's file, as fields that can only be read.
std::unique_ptr<cases::Fields> datasets_of(const Job& job);

}  // namespace kernos::pairs
