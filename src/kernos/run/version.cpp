#include "kernos/run/version.hpp"

namespace kernos::run {

std::string version() { return KERNOS_VERSION; }

std::string libraries() { return KERNOS_LIBRARIES; }

}  // namespace kernos::run
