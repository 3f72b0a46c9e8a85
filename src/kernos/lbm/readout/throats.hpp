#pragma once

namespace kernos::lbm {

// What a cell of a slit dissipates, for each unit of viscosity and squared speed. The slit is one
// or two cells wide; 0 stands for any wider one, which does not count.
constexpr double slit_friction(int gap) { return gap == 0 ? 0 : (gap == 1 ? 8 : 8.0 / 3); }

}  // namespace kernos::lbm
