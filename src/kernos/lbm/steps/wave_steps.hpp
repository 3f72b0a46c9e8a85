// Several steps while the rows are in a CPU's cache, for a flow with no bodies to bounce off
// between them. A cell shares its slots only with its neighbours, which is all that a wavefront
// asks.
#pragma once

#include "kernos/device/wavefront.hpp"
#include "kernos/lbm/steps/stepper.hpp"

namespace kernos::lbm {

template <class Even, class Odd>
struct WaveSteps {
  Even even;
  Odd odd;
  std::array<bool, face_count> shared_sides;
  std::int64_t bytes_per_cell;

  void operator()(Phase phase, int count, const Stepper::Share& share) const {
    static const std::string label = "kernos::lbm::wave_steps";
    const auto step_part = [&](const Box& part) {
      phase == Phase::even ? sweep_part(label, part, even) : sweep_part(label, part, odd);
    };
    const Layout& layout = even.populations.layout();
    // Longer rows spill into the last-level cache, which still beats the memory.
    const std::int64_t bytes_per_row =
        std::min<std::int64_t>(layout.axes[0].cells * bytes_per_cell, 12 << 10);
    const Wavefront longest(layout.extents(), shared_sides, layout.wrapping_axes(), bytes_per_row);
    for (; count > 0; count -= longest.steps()) {
      const Wavefront plan = longest.at_most(count);
      phase == Phase::even ? plan.run(label, even, odd) : plan.run(label, odd, even);
      for (int step = 0; step < plan.steps(); ++step, phase = after(phase)) {
        const Zones left = plan.left_over(step);
        for (const Box& part : left.rim) step_part(part);
        share(phase, [&] { step_part(left.core); });
      }
    }
  }
};

}  // namespace kernos::lbm
