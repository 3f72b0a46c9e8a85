// Nothing streams out of a body or in from beyond a face. Before each step, a kernel over the
// border cells sums what their walls and faces return instead, and the step adds that in.
#pragma once

#include "kernos/device/fast_math.hpp"
#include "kernos/lbm/moments/moment_rule.hpp"

namespace kernos::lbm {

template <class Real>
struct alignas(16) BorderSum {
  RawMoments<Real> returned;
  std::uint32_t given;  // the directions that a driven face has set, as bits
};

template <class Real>
KERNOS_INLINE void add_returned(RawMoments<Real>& cell, const RawMoments<Real>& returned) {
  cell.excess_density += returned.excess_density;
  unroll<3>([&](auto k) {
    cell.momentum[k] += returned.momentum[k];
    cell.flux.normal[k] += returned.flux.normal[k];
    cell.flux.shear[k] += returned.flux.shear[k];
  });
}

// An absorber does not change what a face has set, so that part is taken back.
template <class Real>
KERNOS_INLINE void spare_given(RawMoments<Real>& cell, std::uint32_t given,
                               const Damping<Real>& change) {
  if (given == 0) return;
  add_returned(cell, sum_cell<Real>([&](auto i) {
                 return (given >> i & 1U) != 0 ? -share_of<D3Q27, i>(change) : 0;
               }));
}

// Those sums, as a step finds them.
template <class Real>
struct BorderSums {
  const CellMarks* marks;  // null if all cells are plain
  BorderSum<Real>* sums;

  KERNOS_INLINE static std::uint32_t number(const CellMarks& word, Offset cell) {
    return word.before + bits_below(word.border, static_cast<int>(cell % 32));
  }
};

// The directions that come in through a face, as bits.
template <int FaceIndex>
inline constexpr std::uint32_t entering = [] {
  std::uint32_t bits = 0;
  for (int i = 0; i < D3Q27::size; ++i)
    bits |= (faces_crossed(D3Q27::directions[i]) >> FaceIndex & 1U) << opposite(i);
  return bits;
}();

// What walls and faces return of the populations that one copy of the moments sends.
template <class Real>
struct Borders {
  using Values = Distribution<D3Q27, Real>;
  using Position = std::array<int, 3>;

  // The faces' arrays are always written in this phase, and read in the other.
  static constexpr Phase sending = Phase::even;

  Layout layout;
  MomentRule<Real> rule;
  MomentArrays<Real> from;
  FaceRules<D3Q27, Real> faces;
  BorderSums<Real> result;
  std::int64_t count;
  const Position* cells;
  const std::uint32_t* first_links;
  const std::uint32_t* link_places;
  const Link* links;
  const double* wall_momentum;  // null if no body moves

  KERNOS_SHARED Values sent_by(Offset cell) const { return rule.populations_of(from.load(cell)); }

  KERNOS_INLINE Offset offset_of(const Position& at) const {
    return static_cast<Offset>(layout.offset(at[0], at[1], at[2]));
  }

  // `sent` is by the link's fluid cell, and `wall` is null or points to its momentum.
  KERNOS_INLINE Real returning(const Link& link, const Values& sent, const double* wall) const {
    const Real twice = 2 * static_cast<Real>(link.fraction);
    const Real other = twice < 1 ? entry(sent_by(link.behind), link.direction)
                                 : entry(sent, opposite(link.direction));
    return interpolated_bounce_back(twice, entry(sent, link.direction), other,
                                    wall == nullptr ? 0 : static_cast<Real>(*wall));
  }

  // For every border cell, before any of them calls returned_to.
  KERNOS_INLINE void send_to_faces(std::int64_t number) const {
    const Position at = cells[number];
    const unsigned touched = faces_at(layout, at);
    if ((touched & faces.driven) == 0) return;
    faces.set_incoming(touched, at, sending, sent_by(offset_of(at)),
                       rule.state_of(from.load(offset_of(at))));
  }

  // Zeros along the other directions. `given` gains the bits of those that a face has set.
  KERNOS_INLINE Values returned_to(std::int64_t number, std::uint32_t& given) const {
    const Position at = cells[number];
    const unsigned touched = faces_at(layout, at);
    Values back{};
    faces.receive(touched, at, after(sending), [&](int /*face*/, auto i, Real value) {
      back[i] = value;
      given |= 1U << i;
    });
    std::uint32_t bouncing = 0;
    unroll<face_count>(
        [&](auto face) { bouncing |= (touched & bit_of(face)) != 0 ? entering<face> : 0; });
    bouncing &= ~given;
    if (bouncing == 0 && first_links[number] == first_links[number + 1]) return back;

    const Values sent = sent_by(offset_of(at));
    unroll<D3Q27::size>([&](auto i) {
      if ((bouncing >> i & 1U) != 0) back[i] = sent[opposite(i)];
    });
    for (std::uint32_t k = first_links[number]; k < first_links[number + 1]; ++k) {
      const std::uint32_t place = link_places[k];
      const Link link = links[place];
      Real value =
          returning(link, sent, wall_momentum == nullptr ? nullptr : wall_momentum + place);
      // What the cell behind a thin wall sends arrives with the step, and is taken off here.
      if (link.end == Link::End::fluid)
        value -= entry(sent_by(link.solid), opposite(link.direction));
      set_entry(back, opposite(link.direction), value);
    }
    return back;
  }

  KERNOS_INLINE void sum(std::int64_t number) const {
    std::uint32_t given = 0;
    const Values back = returned_to(number, given);
    result.sums[number] = {sum_cell<Real>([&](auto i) { return back[i]; }), given};
  }

  // A GPU keeps an array in registers only while its indices are constants.
  KERNOS_INLINE static Real entry(const Values& f, int direction) {
    if constexpr (!on_gpu) return f[direction];
    Real value = 0;
    unroll<D3Q27::size>([&](auto i) { value = i == direction ? f[i] : value; });
    return value;
  }

  KERNOS_INLINE static void set_entry(Values& f, int direction, Real value) {
    if constexpr (on_gpu) {
      unroll<D3Q27::size>([&](auto i) { f[i] = i == direction ? value : f[i]; });
    } else {
      f[direction] = value;
    }
  }
};

}  // namespace kernos::lbm
