#pragma once

#include "kernos/core/box.hpp"

namespace kernos {

using Triangle = std::array<Vector3, 3>;

}  // namespace kernos
