#pragma once

#include <string>

namespace kernos::run {

std::string version();

// That Kernos was built with, and their versions.
std::string libraries();

}  // namespace kernos::run
