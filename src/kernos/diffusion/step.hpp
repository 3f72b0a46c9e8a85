// The explicit 7-point step.
#pragma once

#include "kernos/diffusion/faces.hpp"

namespace kernos::diffusion {

// A thread takes a column of cells along the axis `Along` (y or z) and loads all before it
// stores: the column shares its values, and a GPU gets enough loads in flight.
template <class Real, int Along, bool HasDrivenFaces>
struct StepKernel {
  // Timed on an H100: deeper columns spend less on indices, until the registers run short.
  static constexpr int gpu_depth = sizeof(Real) == 8 ? 4 : (HasDrivenFaces ? 8 : 16);
  static constexpr int depth = on_gpu ? gpu_depth : 2;
  static constexpr int across = 3 - Along;

  const Real* now;
  Real* next;
  Layout layout;
  std::array<Real, face_count> weights;
  Real growth;
  FaceRules<Real> faces;

  struct Row {
    int across_index, first;
    int interior_begin, interior_end;
  };

  Extents extents() const {
    return {layout.axes[0].cells, layout.axes[across].cells,
            divide_up(layout.axes[Along].cells, depth)};
  }

  KERNOS_INLINE Row row(int across_index, int column) const {
    const Axis& along = layout.axes[Along];
    const int first = column * depth;
    const unsigned touched = layout.axes[across].faces_at(across_index) | along.faces_at(first) |
                             along.faces_at(first + depth - 1);
    const bool plain = is_whole(first) && (!HasDrivenFaces || (touched & faces.driven) == 0);
    return {across_index, first, 1, plain ? layout.axes[0].cells - 1 : 0};
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where where) const {
    if (Where::value || is_whole(in.first)) {
      update_column<depth>(x, in.across_index, in.first, where);
    } else {
      for (int k = in.first; k < layout.axes[Along].cells; ++k) {
        update_column<1>(x, in.across_index, k, where);
      }
    }
  }

  KERNOS_INLINE bool is_whole(int first) const { return first + depth <= layout.axes[Along].cells; }

  template <int Count, class Where>
  KERNOS_INLINE void update_column(int x, int across_index, int first, Where /*where*/) const {
    const Axis& along = layout.axes[Along];
    const Axis& sideways = layout.axes[across];
    const std::int64_t start =
        layout.first + x + across_index * sideways.stride + first * along.stride;
    const std::int64_t west = Where::value ? -1 : layout.axes[0].down(x);
    const std::int64_t east = Where::value ? 1 : layout.axes[0].up(x);
    const std::int64_t behind = sideways.down(across_index);
    const std::int64_t ahead = sideways.up(across_index);

    const auto stride = static_cast<int>(along.stride);
    const Real* const base = now + start;

    std::array<Real, Count + 2> column{};
    column[0] = read_only(base[along.down(first)]);
    unroll<Count>([&](auto k) { column[k + 1] = read_only(base[k * stride]); });
    column[Count + 1] = (base + along.up(first + Count - 1))[(Count - 1) * stride];

    std::array<Real, Count> change{};
    if constexpr (HasDrivenFaces && !Where::value) {
      add_face_gains<Count>(x, across_index, first, column, change);
    }
    unroll<Count>([&](auto k) {
      const Real value = column[k + 1];
      std::array<Real, face_count> neighbours{read_only((base + west)[k * stride]),
                                              read_only((base + east)[k * stride])};
      neighbours[2 * across] = read_only((base + behind)[k * stride]);
      neighbours[2 * across + 1] = read_only((base + ahead)[k * stride]);
      neighbours[2 * Along] = column[k];
      neighbours[2 * Along + 1] = column[k + 2];
      change[k] = multiply_add(growth, value, change[k]);
      unroll<face_count>([&](auto face) {
        change[k] = multiply_add(weights[face], neighbours[face] - value, change[k]);
      });
    });
    unroll<Count>([&](auto k) { (next + start)[k * stride] = column[k + 1] + change[k]; });
  }

  template <int Count>
  KERNOS_INLINE void add_face_gains(int x, int across_index, int first,
                                    const std::array<Real, Count + 2>& column,
                                    std::array<Real, Count>& change) const {
    const Axis& along = layout.axes[Along];
    const unsigned touched = layout.axes[0].faces_at(x) |
                             layout.axes[across].faces_at(across_index) | along.faces_at(first) |
                             along.faces_at(first + Count - 1);
    if ((touched & faces.driven) == 0) return;
    unroll<face_count>([&](auto face) {
      if ((touched & faces.driven & bit_of(face)) == 0) return;
      unroll<Count>([&](auto k) {
        if constexpr (axis_of(face) != Along || k == (is_high(face) ? Count - 1 : 0)) {
          const int y = Along == 1 ? first + k : across_index;
          const int z = Along == 1 ? across_index : first + k;
          const Real target = faces.given[face][layout.offset_on_face(axis_of(face), x, y, z)];
          change[k] = faces.add_gain(face, target, column[k + 1], change[k]);
        }
      });
    });
  }
};

template <class Real>
void explicit_step(const Real* now, Real* next, const Layout& layout, const Stencil& stencil,
                   const FaceRules<Real>& faces) {
  static const std::string label = "kernos::diffusion::step";
  std::array<Real, face_count> weights{};
  for (int face = 0; face < face_count; ++face) {
    weights[face] = static_cast<Real>(stencil.weights[face]);
  }
  const auto run = [&]<int Along, bool HasDrivenFaces>() {
    const StepKernel<Real, Along, HasDrivenFaces> kernel{
        now, next, layout, weights, static_cast<Real>(stencil.growth), faces};
    sweep(label, kernel.extents(), kernel,
          kernel.depth == 16 ? GpuTile{256, 128} : GpuTile{128, 64}, 64);
  };
  // Columns run along z unless there are too few planes, or their stride needs 64 bits.
  const bool is_flat = layout.axes[2].cells < std::min(layout.axes[1].cells, 8) ||
                       layout.axes[2].stride > most_cells_per_axis;
  if (faces.driven != 0) {
    is_flat ? run.template operator()<1, true>() : run.template operator()<2, true>();
  } else {
    is_flat ? run.template operator()<1, false>() : run.template operator()<2, false>();
  }
}

}  // namespace kernos::diffusion
