// The explicit 7-point step.
#pragma once

#include "kernos/diffusion/steps/step_rule.hpp"

namespace kernos::diffusion {

// Where a kernel finds a cell's stencil.
enum class Lookup { uniform, phases, table, medium };

// A thread takes a column of cells along the axis `Along` (y or z) and loads it first: the column
// shares its values, and a GPU gets enough loads in flight.
template <class Real, Lookup From, Terms Added, int Along>
struct StepKernel {
  static constexpr bool has_faces = Added != Terms::none;
  static constexpr bool is_plain = From == Lookup::uniform || From == Lookup::phases;  // no gathers
  static constexpr bool has_numbers = From == Lookup::phases || From == Lookup::table;
  // Timed on an H100: deeper columns spend less on indices, until the registers run short.
  static constexpr int gpu_depth =
      sizeof(Real) == 8 || From == Lookup::medium ? 4 : (has_faces ? 8 : 16);
  static constexpr int depth = on_gpu ? gpu_depth : (is_plain ? 2 : 1);
  // Timed likewise: either order costs a tenth in the other's cases.
  static constexpr bool stores_last = (From == Lookup::uniform) != has_faces;
  static constexpr GpuTile tile{From == Lookup::uniform && depth == 16 ? 256 : 128, 64};
  static constexpr int across = 3 - Along;

  const Real* now;
  Real* next;
  StepRule<Real> rule;
  const std::uint16_t* stencil_numbers;
  const Stencil<Real>* stencils;
  TwoPhases<Real> phases;

  struct Row {
    int across_index, first;
    int interior_begin, interior_end;
  };

  Extents extents() const {
    const auto& axes = rule.model.layout.axes;
    return {axes[0].cells, axes[across].cells, divide_up(axes[Along].cells, depth)};
  }

  std::array<bool, 3> wrapping_axes() const {
    const std::array<bool, 3> wraps = rule.model.layout.wrapping_axes();
    return {wraps[0], wraps[across], wraps[Along]};
  }

  std::int64_t bytes_per_row() const {
    const int others = From == Lookup::uniform ? 0 : (has_numbers ? 2 : 2 * sizeof(Real));
    return std::int64_t{rule.model.layout.axes[0].cells} * depth * (2 * sizeof(Real) + others);
  }

  KERNOS_INLINE unsigned faces_beside(int across_index, int first, int count) const {
    const auto& axes = rule.model.layout.axes;
    return axes[across].faces_at(across_index) | axes[Along].faces_at(first) |
           axes[Along].faces_at(first + count - 1);
  }

  KERNOS_INLINE Row row(int across_index, int column) const {
    const int first = column * depth;
    const bool plain =
        is_whole(first) &&
        (!has_faces || (faces_beside(across_index, first, depth) & rule.model.faces.driven) == 0);
    return {across_index, first, 1, plain ? rule.model.layout.axes[0].cells - 1 : 0};
  }

  // To step a cell twice does no harm. So a full vector covers each end of the run, and those
  // between them start on cache lines.
  void update_run(const Row& in, int begin, int end) const {
    constexpr int lanes = has_numbers ? values_per_line<std::uint16_t> : values_per_line<Real>;
    const StepKernel local = *this;
    if (!is_plain || end - begin < lanes) return update_cells(local, in, begin, end);
    for (int x = begin; x < end; x = (x / lanes + 1) * lanes) {
      const int first = std::min(x, end - lanes);
      KERNOS_VECTORISE
      for (int k = 0; k < lanes; ++k) local.update(in, first + k, Interior{});
    }
  }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where where) const {
    if (Where::value || is_whole(in.first)) {
      update_column<depth>(x, in.across_index, in.first, where);
    } else {
      for (int k = in.first; k < rule.model.layout.axes[Along].cells; ++k) {
        update_column<1>(x, in.across_index, k, where);
      }
    }
  }

  KERNOS_INLINE bool is_whole(int first) const {
    return first + depth <= rule.model.layout.axes[Along].cells;
  }

  KERNOS_INLINE Site site_in(int x, int across_index, int along_index) const {
    return Along == 1 ? site_at(rule.model.layout, x, along_index, across_index)
                      : site_at(rule.model.layout, x, across_index, along_index);
  }

  template <int Count, class Where>
  KERNOS_INLINE void update_column(int x, int across_index, int first, Where /*where*/) const {
    const Layout& layout = rule.model.layout;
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
    std::array<int, Count> numbers{};
    column[0] = base[along.down(first)];
    unroll<Count>([&](auto k) {
      column[k + 1] = base[k * stride];
      if constexpr (has_numbers) numbers[k] = (stencil_numbers + start)[k * stride];
    });
    column[Count + 1] = (base + along.up(first + Count - 1))[(Count - 1) * stride];
    keep_loads_above();

    std::array<Real, Count> gains{};
    if constexpr (has_faces && !Where::value) {
      add_face_gains<Count>(x, across_index, first, column, gains);
    }
    std::array<Real, Count> results{};
    unroll<Count>([&](auto k) {
      const Real value = column[k + 1];
      std::array<Real, face_count> neighbours{read_only((base + west)[k * stride]),
                                              read_only((base + east)[k * stride])};
      neighbours[2 * across] = read_only((base + behind)[k * stride]);
      neighbours[2 * across + 1] = read_only((base + ahead)[k * stride]);
      neighbours[2 * Along] = column[k];
      neighbours[2 * Along + 1] = column[k + 2];
      const auto step_with = [&](const Stencil<Real>& stencil) {
        results[k] = stepped(stencil, start + k * stride, value, neighbours, gains[k]);
        if (!stores_last) (next + start)[k * stride] = results[k];
      };
      if constexpr (From == Lookup::uniform) {
        step_with(rule.uniform);
      } else if constexpr (From == Lookup::phases) {
        step_with(phases.stencil(numbers[k]));
      } else if constexpr (From == Lookup::medium) {
        step_with(stencil_of(rule.model.medium, site_in(x, across_index, first + k)));
      } else if constexpr (on_gpu) {
        step_with(read_only(stencils[numbers[k]]));
      } else {
        step_with(stencils[numbers[k]]);
      }
    });
    if (stores_last) unroll<Count>([&](auto k) { (next + start)[k * stride] = results[k]; });
  }

  KERNOS_INLINE Real stepped(const Stencil<Real>& stencil, std::int64_t offset, Real value,
                             const std::array<Real, face_count>& neighbours, Real gain) const {
    constexpr Storage known = From == Lookup::uniform ? Storage::uniform : Storage::labels;
    // The lookup may differ between ranks, and must not change the rounding.
    return Added == Terms::sources && (From != Lookup::medium || rule.has_sources)
               ? rule.template stepped<true, known>(stencil, offset, value, neighbours, gain)
               : rule.template stepped<false, known>(stencil, offset, value, neighbours, gain);
  }

  template <int Count>
  KERNOS_INLINE void add_face_gains(int x, int across_index, int first,
                                    const std::array<Real, Count + 2>& column,
                                    std::array<Real, Count>& gains) const {
    const FaceRules<Real>& faces = rule.model.faces;
    const unsigned touched = faces.driven & (rule.model.layout.axes[0].faces_at(x) |
                                             faces_beside(across_index, first, Count));
    if (touched == 0) return;
    unroll<face_count>([&](auto face) {
      if ((touched & bit_of(face)) == 0) return;
      unroll<Count>([&](auto k) {
        if constexpr (axis_of(face) != Along || k == (is_high(face) ? Count - 1 : 0)) {
          gains[k] = rule.add_face_gain(gains[k], site_in(x, across_index, first + k), face,
                                        column[k + 1]);
        }
      });
    });
  }
};

// Calls use(kernel, shared_sides) with the kernel that suits the model. The sides are on its axes.
template <class Real, class Use>
void with_step_kernel(const Grid& grid, const StepRule<Real>& rule, const StencilTable<Real>& table,
                      const Use& use) {
  const auto& axes = rule.model.layout.axes;
  // Columns run along z unless there are too few planes, or their stride needs 64 bits.
  const bool is_flat =
      axes[2].cells < std::min(axes[1].cells, 8) || axes[2].stride > most_cells_per_axis;
  std::array<bool, face_count> shared = grid.sides_with_ghosts();
  if (is_flat) std::swap_ranges(&shared[2], &shared[4], &shared[4]);
  const auto use_along = [&]<Lookup From, Terms Added, int Along>() {
    use(StepKernel<Real, From, Added, Along>{nullptr, nullptr, rule, table.numbers.data(),
                                             table.stencils.data(),
                                             table.phases.value_or(TwoPhases<Real>{})},
        shared);
  };
  const auto use_lookup = [&]<Lookup From, Terms Added>() {
    is_flat ? use_along.template operator()<From, Added, 1>()
            : use_along.template operator()<From, Added, 2>();
  };
  // Beside the medium's lookups, the further terms cost little.
  if (rule.model.medium.storage != Storage::uniform && table.numbers.size() == 0)
    return use_lookup.template operator()<Lookup::medium, Terms::sources>();
  rule.with_fewest_terms([&]<Terms Added>() {
    // A GPU reads the table as fast.
    if constexpr (!on_gpu && Added != Terms::sources) {
      if (table.phases) return use_lookup.template operator()<Lookup::phases, Added>();
    }
    table.numbers.size() > 0 ? use_lookup.template operator()<Lookup::table, Added>()
                             : use_lookup.template operator()<Lookup::uniform, Added>();
  });
}

}  // namespace kernos::diffusion
