// The kernels that step a flow, whichever were chosen.
#pragma once

#include <functional>

#include "kernos/device/loops.hpp"
#include "kernos/lbm/readout/flow_view.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos::lbm {

struct Stepper {
  // Trades a step's results with the other ranks.
  using Share = std::function<void(Phase, const std::function<void()>& meanwhile)>;
  using Many = std::function<void(Phase first, int steps, const Share&)>;

  // In place of the core's even and odd step. The first takes part of the odd one too.
  struct Pair {
    std::function<void()> even, odd;
  };

  std::function<void(Phase)> rim;  // what other ranks wait for, and perhaps more
  std::function<void(Phase)> core;
  // Each is empty if not worth it.
  Many many{};  // whole steps
  Pair pair{};
};

// On a GPU a rim across x is a warp thick, which keeps both it and the core on whole cache lines.
inline Zones dense_zones(const Grid& grid) {
  return zones_of(extents_of(grid.owned), grid.sides_with_ghosts(), {on_gpu ? 32 : 1, 1, 1});
}

// For kernels that sweep the dense layout.
template <class Even, class Odd>
Stepper stepper_by_zones(const Grid& grid, const Even& even, const Odd& odd, GpuTile tile = {}) {
  const auto step_all = [&](std::vector<Box> parts) {
    return [even, odd, tile, parts = std::move(parts)](Phase phase) {
      static const std::string label = "kernos::lbm::step";
      for (const Box& part : parts) {
        phase == Phase::even ? sweep_part(label, part, even, tile)
                             : sweep_part(label, part, odd, tile);
      }
    };
  };
  const Zones zones = dense_zones(grid);
  return {step_all(zones.rim), step_all({zones.core})};
}

}  // namespace kernos::lbm
