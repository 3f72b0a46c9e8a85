// Several steps of a stencil while its cells are in a CPU's cache, with two kernels that take
// turns. Each thread runs through a slab along z, and each step trails the one before by a plane
// and a row. Towards another slab, another rank or a periodic face, each step stops one index
// sooner than the last; the wedges that this leaves are filled in afterwards.
#pragma once

#include "kernos/device/loops.hpp"
#include "kernos/ranks/decomposition.hpp"

namespace kernos {

class Wavefront {
 public:
  // All in a sweep kernel's indices; a cell may read the ones next to it. All ranks choose the same
  // number of steps.
  Wavefront(Extents extents, const std::array<bool, face_count>& shared_sides,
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
    if (!on_gpu && !ranks::any(!is_worth_it)) steps_ = most_steps;
  }

  int steps() const { return steps_; }

  Wavefront at_most(std::int64_t steps) const {
    Wavefront shorter = *this;
    shorter.steps_ = static_cast<int>(std::min<std::int64_t>(steps, steps_));
    return shorter;
  }

  // The kernels take the steps 0, 2 ... and 1, 3 ... Does nothing if there is only one.
  template <class Even, class Odd>
  void run(const std::string& label, const Even& even, const Odd& odd) const {
    if (steps_ == 1) return;
    for (const bool is_wedge : {false, true}) {
      detail::launch(label, {{}, {1, 1, threads_}}, {1, 1, 1}, [&](int /*x*/, int /*y*/, int slab) {
        if (!is_wedge || slab > 0) run_slab(even, odd, slab, is_wedge);
      });
    }
  }

  // What is still to do of a step, once all of the one before it is done. The core needs no ghost.
  Zones left_over(int step) const {
    if (steps_ == 1) return zones_of(extents_, shared_sides_);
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

 private:
  Box reach_of(int step) const {
    Box box{{}, {extents_[0], extents_[1], extents_[2]}};
    for (int axis = 0; axis < 3; ++axis) {
      if (is_cut_[2 * axis]) box.low[axis] += step;
      if (is_cut_[2 * axis + 1]) box.high[axis] -= step;
    }
    return box;
  }

  // The wedge is the one at the slab's low end.
  template <class Even, class Odd>
  void run_slab(const Even& even, const Odd& odd, int slab, bool is_wedge) const {
    const std::int64_t low = std::int64_t{extents_[2]} * slab / threads_;
    const std::int64_t high = std::int64_t{extents_[2]} * (slab + 1) / threads_;
    const auto part_of = [&](int step) {
      Box part = reach_of(step);
      if (slab > 0) part.low[2] = is_wedge ? low - step : low + step;
      if (is_wedge || slab + 1 < threads_) part.high[2] = is_wedge ? low + step : high - step;
      return part;
    };
    for (std::int64_t top = 0; top < extents_[1] + steps_ - 1; top += band_) {
      for (std::int64_t front = low; front < (is_wedge ? low + steps_ : high) + steps_; ++front) {
        for (int step = 0; step < steps_; ++step) {
          const Box rows = overlap(
              part_of(step),
              {{0, top - step, front - step}, {extents_[0], top + band_ - step, front - step + 1}});
          if (rows.size() > 0) step % 2 == 0 ? step_rows(even, rows) : step_rows(odd, rows);
        }
      }
    }
  }

  template <class Kernel>
  static void step_rows(const Kernel& kernel, const Box& rows) {
    using Piece = detail::RowPiece<Kernel>;
    const Piece piece{kernel, static_cast<int>(rows.low[0]), static_cast<int>(rows.high[0])};
    for (std::int64_t y = rows.low[1]; y < rows.high[1]; ++y) {
      for (int k = 0; k < divide_up(piece.row_end - piece.row_begin, Piece::length); ++k)
        piece(k, static_cast<int>(y), static_cast<int>(rows.low[2]));
    }
  }

  Extents extents_;
  std::array<bool, face_count> shared_sides_;
  std::array<bool, face_count> is_cut_{};
  int threads_;
  int band_ = 1;  // rows that go through the slab together
  int steps_ = 1;
};

}  // namespace kernos
