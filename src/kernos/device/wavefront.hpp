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
            const std::array<bool, 3>& wrapping_axes, std::int64_t bytes_per_row);

  // Takes up to `most` steps, and returns how many. kernels[0] takes the steps 0, 2 ... and
  // kernels[1] the others. After each, share(step, meanwhile) trades its results with other ranks.
  template <class Kernel, class Share>
  int advance(const std::string& label, const std::array<Kernel, 2>& kernels, std::int64_t most,
              const Share& share, GpuTile tile = {}, int rows_per_pass = 1) const {
    const auto steps = static_cast<int>(std::min<std::int64_t>(most, most_steps_));
    if constexpr (!on_gpu) {
      if (steps > 1)
        run_slabs(label, steps,
                  [&](int step, const Box& rows) { step_rows(kernels[step % 2], rows); });
    }
    for (int step = 0; step < steps; ++step) {
      const auto step_part = [&](const Box& part) {
        sweep_part(label, part, kernels[step % 2], tile, rows_per_pass);
      };
      // The cells that other ranks wait for go first, and travel during the rest.
      const Zones left = steps > 1 ? left_over(step) : zones_of(extents_, shared_sides_);
      for (const Box& part : left.rim) step_part(part);
      share(step, [&] { step_part(left.core); });
    }
    return steps;
  }

 private:
  using StepRows = detail::Callback<int, const Box&>;

  // What is still to do of a step, once all of the one before it is done. The core needs no ghost.
  Zones left_over(int step) const;
  Box reach_of(int step) const;
  void run_slabs(const std::string& label, int steps, const StepRows& step_rows) const;
  // The wedge is the one at the slab's low end.
  void run_slab(int slab, bool is_wedge, int steps, const StepRows& step_rows) const;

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
  int most_steps_ = 1;
};

}  // namespace kernos
