// A CPU's step of the dense layout. It works out each link once, not from both ends, and keeps the
// flows in its cache until both cells have taken them.
//
// A site is the cube between a cell and its neighbours above along x, y and z. Each link is an edge
// or a face's diagonal of one site, so a cell needs its own site and those just below it.
#pragma once

#include "kernos/lbm/tiles.hpp"
#include "kernos/lbm/two_fluids/row_copies.hpp"

namespace kernos::two_fluids {

template <class Lattice, class Real>
class CpuStep {
 public:
  using Step = FlowStep<Lattice, Real>;

  static void run(const std::string& label, const Places<Lattice>& places, const Step& step) {
    const auto [nx, ny, nz] = places.layout.extents();
    lbm::for_each_cpu_tile(label, {{}, {nx, ny, nz}}, Copies::width, height,
                           [&](const Extents& begin, const Extents& end) {
                             CpuStep(places, step, begin, end).march(begin, end);
                           });
  }

 private:
  static constexpr int height = 8;
  static constexpr int deep = Lattice::dimensions - 2;  // 1 if links cross planes
  static constexpr int copy_slots = 2 * deep * (height + 2) + 3;
  static constexpr int site_slots = deep * (height + 2) + 2;

  using Cells = CellArrays<Lattice::dimensions, Real>;
  using Copies = RowCopies<Lattice, Real, copy_slots>;
  static constexpr int lanes = Copies::lanes;
  static constexpr int link_size = 3 * Copies::pitch;
  static constexpr int site_size = Lattice::size / 2 * link_size;

  // The corner of its site at which the link along direction I starts: along x, and among the four
  // rows.
  template <int I, int Axis = 0>
  static constexpr int corner = lbm::component<Lattice, I, Axis> < 0 ? 1 : 0;
  template <int I>
  static constexpr int corner_row = corner<I, 1> + 2 * corner<I, 2>;

  CpuStep(const Places<Lattice>& places, const Step& step, const Extents& begin, const Extents& end)
      : copies_(places, step, begin[0], end[0]),
        places_(places),
        step_(step),
        first_site_(begin[0] == 0 && places.layout.axes[0].low_face != 0 ? 0
                                                                         : -values_per_line<Real>),
        count_(end[0] - begin[0]),
        turns_per_plane_(deep * (end[1] - begin[1] + 2)),
        turn_(2 * turns_per_plane_ + 2) {}

  // Each turn copies a row, and then serves the sites and cells one row and one plane below it. The
  // rows of the next turn are fetched meanwhile: a processor follows too few streams by itself.
  void march(const Extents& begin, const Extents& end) {
    for (int z = begin[2] - deep; z < end[2] + deep; ++z) {
      for (int y = begin[1] - 1; y <= end[1]; ++y, ++turn_) {
        const bool is_last = y == end[1];
        copies_.copy(y, z, copy_slot(0, 0));
        if (y < begin[1] || z < begin[2]) continue;
        find_flows(is_last ? copies_.row_at(begin[1] - 1, z + 1) : copies_.row_at(y + 1, z));
        if (y == begin[1] || z < begin[2] + deep) continue;
        update(copies_.row_at(y - 1, z - deep),
               is_last ? copies_.row_at(begin[1], z) : copies_.row_at(y, z - deep));
      }
    }
  }

  // What was done so many rows and planes ago.
  int turn_before(int rows, int planes) const { return turn_ - rows - planes * turns_per_plane_; }
  int copy_slot(int rows, int planes) const { return turn_before(rows, planes) % copy_slots; }
  Real* sites(int rows, int planes) {
    return &flows_[turn_before(rows, planes) % site_slots * site_size + lanes];
  }

  // Of the links of one site, that along direction I or against it.
  template <int I>
  static lbm::CellArrays<Real, 3> link_in(Real* row) {
    return {row + (I - 1) / 2 * link_size, Copies::pitch};
  }

  KERNOS_FLATTEN void find_flows(Offset next_row) {
    const Step step = copies_.step();
    const std::array slots{copy_slot(1, 1), copy_slot(0, 1), copy_slot(1, 0), copy_slot(0, 0)};
    Real* const flows = sites(0, 0);
    // If g++ knew it to be 1, it would pass values from lane to lane and not vectorise.
    const Offset up = places_.layout.axes[0].stride;
    const auto find = [&](Offset first, auto is_pure) {
      step_.from.arrays.fetch(next_row + first);
      step_.contours.arrays.fetch(next_row + first);
      KERNOS_VECTORISE
      for (int lane = 0; lane < values_per_line<Real>; ++lane) {
        const auto start = [&]<int I>(Way<Lattice, I, Real> /*way*/) {
          return Copies::start_of(slots[corner_row<I>]) + corner<I> * up + first + lane;
        };
        lbm::for_each_pair<Lattice>([&](auto i) {
          const auto [volume, excess, far_excess] = step.template flow<i, is_pure>(
              start(Way<Lattice, i, Real>{}), start(Way<Lattice, i + 1, Real>{}));
          link_in<i>(flows).store(first + lane, {volume, excess, far_excess});
        });
      }
    };
    for (int x = first_site_; x < count_; x += values_per_line<Real>) {
      int contents = 0;
      for (const int slot : slots)
        contents |= copies_.contents(slot, x) | copies_.contents(slot, x + lanes);
      if (contents == has_both) {
        find(x, std::false_type{});
      } else if (contents != 0) {
        find(x, std::true_type{});
      }
    }
  }

  KERNOS_FLATTEN void update(Offset row, Offset next_row) {
    const Step step = copies_.step();
    const std::uint32_t* const open = places_.open + row;
    const std::array flows{sites(0, 0), sites(1, 0), sites(0, 1), sites(1, 1)};
    std::array<Offset, 9> rows{};
    for (int k = 0; k < 9; ++k) rows[k] = Copies::start_of(copy_slot(2 - k % 3, 2 - k / 3));
    for (int first = 0; first < count_; first += lanes) {
      if (!copies_.has_fluid(row + first)) continue;
      for (int lane = 0; lane < lanes; lane += values_per_line<Real>)
        step.to.arrays.fetch(next_row + first + lane);
      const bool fits = first + lanes <= count_;
      const Cells to = fits ? Cells{{&step.to.arrays(0, row + first), step.to.arrays.stride}}
                            : Cells{{last_vector_.data(), lanes}};
      KERNOS_VECTORISE
      for (int lane = 0; lane < lanes; ++lane) {
        const Offset x = Offset{first} + lane;
        Around<Lattice> around{{}, open[x]};
        unroll<Lattice::size>([&](auto i) {
          constexpr lbm::Direction c = Lattice::directions[i];
          around.at[i] = rows[4 + c[1] + 3 * c[2]] + x + c[0];
        });
        const auto kept = [&]<int I>(Way<Lattice, I, Real> /*way*/) {
          const auto [volume, excess, far_excess] =
              link_in<I>(flows[corner_row<I>]).load(x - corner<I>);
          const LinkFlow<Real> flow{volume, excess, far_excess};
          return I % 2 == 1 ? flow : flow.reversed();
        };
        to.store(lane, step.next(around.own(), step.sum_links(around, kept)));
      }
      for (int x = first; !fits && x < count_; ++x)
        step.to.arrays.store(row + x, to.arrays.load(x - first));
    }
  }

  Copies copies_;
  alignas(cache_line_bytes) std::array<Real, site_slots * site_size> flows_{};
  std::array<Real, Cells::count * lanes> last_vector_{};
  const Places<Lattice>& places_;
  const Step& step_;
  int first_site_;  // no link crosses a face, so there the vector below is spared
  int count_;       // along x
  int turns_per_plane_, turn_;
};

}  // namespace kernos::two_fluids
