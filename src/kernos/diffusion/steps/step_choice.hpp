// Which of the explicit step's fast paths a problem can take. All ranks come to the same answer.
#pragma once

#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// Labels whose materials conduct and store alike make one phase.
struct PhaseLabels {
  std::array<int, 2> examples{};  // a label of each
  std::array<bool, 256> is_second{};
};

// Empty if the labels in use make more than two, or anything else varies from cell to cell.
std::optional<PhaseLabels> two_phases_of(const Medium& medium);

// Whether a GPU takes several steps in a pass (streamed_steps.hpp).
bool streams_steps(const Settings& settings);

// Ranks trade ghosts once for each pass, so they keep a layer for each of its steps.
inline constexpr int most_streamed_steps = 3;

inline int ghost_depth_for(const Settings& settings) {
  return streams_steps(settings) ? most_streamed_steps : 1;
}

}  // namespace kernos::diffusion
