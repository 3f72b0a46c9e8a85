// Where the cells are stored: all of them in the dense layout, or only those of fluid.
#pragma once

#include "kernos/device/intrinsics.hpp"
#include "kernos/lbm/storage/fluid_index.hpp"
#include "kernos/lbm/two_fluids/ways.hpp"

namespace kernos::two_fluids {

// 1 or 0. A GPU is slow to convert, and g++ would not vectorise the choice.
template <class Real>
KERNOS_INLINE Real bit_as(std::uint32_t bits, int place) {
  if constexpr (on_gpu) return (bits >> place & 1U) != 0 ? 1 : 0;
  return static_cast<Real>(static_cast<std::int32_t>(bits >> place & 1U));
}

// A cell and the other ends of its links. A closed link leads to some cell that may be read.
template <class Lattice>
struct Around {
  static constexpr std::uint32_t all_open = (1U << Lattice::size) - 1;
  std::array<Offset, Lattice::size> at;
  std::uint32_t open;  // as bits, the links to fluid; the first leads to the cell itself

  KERNOS_INLINE Offset own() const { return at[0]; }
  KERNOS_INLINE bool is_open(int i) const { return (open >> i & 1U) != 0; }
};

template <class Lattice>
struct Places {
  Layout layout;
  geometry::LabelView label;
  lbm::FluidIndex index;  // without words in the dense layout
  std::int64_t count;     // with ghosts
  std::uint32_t* open;
  std::uint32_t* neighbours;  // in the sparse layout: an array for each direction but the first

  KERNOS_INLINE bool is_sparse() const { return index.words != nullptr; }

  // Of a fluid cell.
  KERNOS_INLINE Offset place_at(std::int64_t offset) const {
    return is_sparse() ? index.number(offset) : static_cast<Offset>(offset);
  }
  KERNOS_INLINE Offset place_of(const Index3& cell) const {
    return place_at(layout.offset_of(cell));
  }

  KERNOS_INLINE Around<Lattice> around(const Index3& cell) const {
    if (is_sparse()) return listed_around(place_of(cell));
    const std::array<int, 3> at = layout.local(cell);
    return in_row(row(at[1], at[2]), at[0], Anywhere{});
  }

  KERNOS_INLINE Around<Lattice> listed_around(Offset place) const {
    Around<Lattice> found{{place}, read_only(open[place])};
    unroll<Lattice::size - 1>(
        [&](auto k) { found.at[k + 1] = read_only(neighbours[k * count + place]); });
    return found;
  }

  struct Row {
    Offset first;
    std::array<std::array<Offset, 3>, 2> steps;  // along y and z: down, none and up
    int interior_begin, interior_end;
  };

  KERNOS_INLINE Row row(int y, int z) const {
    // At a face the links are closed, so only a periodic row's ends need care.
    const int ends = layout.wrapping_axes()[0] ? 1 : 0;
    return {static_cast<Offset>(layout.offset(0, y, z)),
            {steps_at(1, y), steps_at(2, z)},
            ends,
            layout.axes[0].cells - ends};
  }

  template <class Where>
  KERNOS_INLINE Around<Lattice> in_row(const Row& in, int x, Where /*where*/) const {
    const std::array<Offset, 3> steps =
        Where::value ? std::array<Offset, 3>{static_cast<Offset>(-1), 0, 1} : steps_at(0, x);
    Around<Lattice> found{{}, read_only(open[in.first + x])};
    unroll<Lattice::size>([&](auto i) {
      found.at[i] = in.first + in.steps[0][1 + lbm::component<Lattice, i, 1>] +
                    in.steps[1][1 + lbm::component<Lattice, i, 2>] + x +
                    steps[1 + lbm::component<Lattice, i, 0>];
    });
    return found;
  }

 private:
  KERNOS_INLINE std::array<Offset, 3> steps_at(int axis, int at) const {
    return {static_cast<Offset>(layout.axes[axis].down(at)), 0,
            static_cast<Offset>(layout.axes[axis].up(at))};
  }
};

// Interior, and at no wall.
struct Plain : std::true_type {};

template <class Lattice, class Body>
struct PlaceKernel {
  using Row = typename Places<Lattice>::Row;
  Places<Lattice> places;
  Body body;

  KERNOS_INLINE Row row(int y, int z) const { return places.row(y, z); }

  template <class Where>
  KERNOS_INLINE void update(const Row& in, int x, Where where) const {
    body(places.in_row(in, x, where), where);
  }

  // In whole vectors. The last one does some cells again, which is faster than a scalar remainder.
  void update_run(const Row& in, int begin, int end) const {
    const PlaceKernel local = *this;
    for (int x = begin; x < end && end - begin < width; ++x) update(in, x, Anywhere{});
    for (int x = begin; x < end && end - begin >= width; x += width)
      local.update_vector(in, std::min(x, end - width));
  }

  KERNOS_INLINE void operator()(std::int64_t place) const {
    body(places.listed_around(static_cast<Offset>(place)), Anywhere{});
  }

 private:
  static constexpr int width = values_per_line<float>;

  void update_vector(const Row& in, int first) const {
    std::uint32_t any = 0, all = Around<Lattice>::all_open;
    for (int lane = 0; lane < width; ++lane) {
      any |= places.open[in.first + first + lane];
      all &= places.open[in.first + first + lane];
    }
    if (any == 0) return;
    const bool is_plain = all == Around<Lattice>::all_open;
    // There are more streams than the processor follows by itself.
    for (int lane = 0; lane < width; lane += values_per_line<typename Body::Value>) {
      const Offset own = in.first + first + lane, ahead = own + 2 * width;
      body.fetch(ahead, ahead + in.steps[0][2] + in.steps[1][2]);
      if (!is_plain) body.fetch_at_wall(own + in.steps[0][2]);
    }
    if (is_plain) return update_lanes(in, first, Plain{});
    update_lanes(in, first, Interior{});
  }

  template <class Where>
  void update_lanes(const Row& in, int first, Where where) const {
    KERNOS_VECTORISE
    for (int lane = 0; lane < width; ++lane) update(in, first + lane, where);
  }
};

// Calls body(around, where) for the owned cells; `where` is Interior or Plain in a CPU's vector
// loop. It may also be called for ghosts and solid cells, which have no open link.
template <class Lattice, class Body>
void for_each_place(const std::string& label, const Places<Lattice>& places, const Body& body) {
  const PlaceKernel<Lattice, Body> kernel{places, body};
  if (places.is_sparse()) return for_each_index(label, places.count, kernel);
  sweep(label, places.layout.extents(), kernel, {128, 32}, 8);
}

}  // namespace kernos::two_fluids
