#include "kernos/device/wavefront.hpp"

namespace kernos {

Wavefront::Wavefront(Extents extents, const std::array<bool, face_count>& shared_sides,
                     const std::array<bool, 3>& wrapping_axes, std::int64_t bytes_per_row)
    : extents_(extents), shared_sides_(shared_sides), threads_(Device().concurrency()) {
  for (int face = 0; face < face_count; ++face) {
    // A row's ends meet within one piece of work, so x may wrap freely.
    is_cut_[face] = shared_sides[face] || (wrapping_axes[axis_of(face)] && axis_of(face) > 0);
  }
  constexpr int most_steps = 4;
  constexpr std::int64_t cache_bytes = 600 << 10;
  const std::int64_t rows_in_cache = cache_bytes / bytes_per_row / (most_steps + 2);
  band_ = static_cast<int>(std::min<std::int64_t>(rows_in_cache, extents[1] + most_steps));
  const bool is_worth_it = band_ >= most_steps && extents[2] >= 2 * most_steps * threads_;
  if (!on_gpu && !ranks::any(!is_worth_it)) most_steps_ = most_steps;
}

Zones Wavefront::left_over(int step) const {
  Zones zones;
  Box rest{{}, {extents_[0], extents_[1], extents_[2]}};
  const Box done = reach_of(step);
  if (done.size() == 0) return {{rest}, {}};
  for (int axis = 2; axis >= 0; --axis) {
    zones.rim.emplace_back(rest).high[axis] = done.low[axis];
    zones.rim.emplace_back(rest).low[axis] = done.high[axis];
    rest.low[axis] = done.low[axis];
    rest.high[axis] = done.high[axis];
  }
  return zones;
}

Box Wavefront::reach_of(int step) const {
  Box box{{}, {extents_[0], extents_[1], extents_[2]}};
  for (int axis = 0; axis < 3; ++axis) {
    if (is_cut_[2 * axis]) box.low[axis] += step;
    if (is_cut_[2 * axis + 1]) box.high[axis] -= step;
  }
  return box;
}

#ifndef KOKKOS_ENABLE_CUDA
void Wavefront::run_slabs(const std::string& label, int steps, const StepRows& step_rows) const {
  for (const bool is_wedge : {false, true}) {
    detail::launch_cpu_tiles(label, {{}, {1, 1, threads_}}, {1, 1, 1},
                             [&](int /*x*/, int /*y*/, int slab) {
                               if (!is_wedge || slab > 0)
                                 run_slab(slab, is_wedge, steps, step_rows);
                             });
  }
}
#endif

void Wavefront::run_slab(int slab, bool is_wedge, int steps, const StepRows& step_rows) const {
  const std::int64_t low = std::int64_t{extents_[2]} * slab / threads_;
  const std::int64_t high = std::int64_t{extents_[2]} * (slab + 1) / threads_;
  const auto part_of = [&](int step) {
    Box part = reach_of(step);
    if (slab > 0) part.low[2] = is_wedge ? low - step : low + step;
    if (is_wedge || slab + 1 < threads_) part.high[2] = is_wedge ? low + step : high - step;
    return part;
  };
  for (std::int64_t top = 0; top < extents_[1] + steps - 1; top += band_) {
    for (std::int64_t front = low; front < (is_wedge ? low + steps : high) + steps; ++front) {
      for (int step = 0; step < steps; ++step) {
        const Box rows = overlap(
            part_of(step),
            {{0, top - step, front - step}, {extents_[0], top + band_ - step, front - step + 1}});
        if (rows.size() > 0) step_rows(step, rows);
      }
    }
  }
}

}  // namespace kernos
