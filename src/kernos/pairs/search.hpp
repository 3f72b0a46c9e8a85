// A point's partners within a range, from a cell list. In three dimensions a search compares
// squares, against the square that gives exactly the same pairs as their roots would.
#pragma once

#include "kernos/device/sieve.hpp"
#include "kernos/pairs/cell_list.hpp"

namespace kernos::pairs {

// For a range beyond half a period.
template <class Real>
struct EveryImage {
  TiltedImages<Real, false> cell;
  Triple<Real> reaches;  // the range in periods; 0 along an open axis

  // Calls visit(square) for the images of a difference that may be within the range.
  template <class Visit>
  KERNOS_INLINE void visit(const Triple<Real>& apart, const Visit& visit) const {
    std::array<int, 3> first{};
    std::array<int, 3> last{};
    Triple<Real> near = apart;
    unroll<3>([&](auto k) {
      const Real periods = dot_of(apart, cell.duals[k]);
      const Real whole = nearest_whole(periods, Real{1});
      near = cell.less(near, whole, cell.periods[k]);
      first[k] = static_cast<int>(std::ceil(periods - whole - reaches[k]));
      last[k] = static_cast<int>(std::floor(periods - whole + reaches[k]));
    });
    for (int z = first[2]; z <= last[2]; ++z) {
      const Triple<Real> in_plane = cell.less(near, static_cast<Real>(z), cell.periods[2]);
      for (int y = first[1]; y <= last[1]; ++y) {
        const Triple<Real> in_row = cell.less(in_plane, static_cast<Real>(y), cell.periods[1]);
        for (int x = first[0]; x <= last[0]; ++x) {
          const Triple<Real> image = cell.less(in_row, static_cast<Real>(x), cell.periods[0]);
          visit(dot_of(image, image));
        }
      }
    }
  }
};

// Points go by their places in the sorted order. A pair's measure rises with its distance.
template <class Space>
struct Search {
  using Real = typename Space::Real;
  static constexpr bool has_squares = Space::has_points_in_registers;
  static constexpr bool has_images = std::is_same_v<Space, Spatial<Real, EveryImage<Real>>>;
  static constexpr bool sifts = !on_gpu && !has_images;

  Space space;
  CellView cells;
  bool is_angle;      // between unit vectors
  Real limit = 0;     // the largest measure that is within the range
  Real unfolded = 0;  // a smaller square is its own nearest image; 0 if candidates are often larger

  KERNOS_INLINE Real distance_of(Real measure) const {
    if constexpr (!has_squares) return measure;
    if constexpr (std::is_same_v<Space, Spatial<Real, NoImages<Real>>>) {
      if (is_angle) return General<Real>::angle_of(measure);
    }
    return root_of_squares(measure);
  }

  // The least measure of a pair whose distance is above that one, or else at it.
  Real threshold(Real distance, bool is_above) const {
    constexpr Real far = std::numeric_limits<Real>::infinity();
    const auto passes = [&](Real measure) {
      return is_above ? distance_of(measure) > distance : distance_of(measure) >= distance;
    };
    if (!passes(std::numeric_limits<Real>::max())) return far;
    const double length = is_angle
                              ? Metric{MetricKind::angle}.reach_of(static_cast<double>(distance))
                              : static_cast<double>(distance);
    auto measure = static_cast<Real>(has_squares ? length * length : length);
    while (measure > 0 && passes(measure)) measure = std::nextafter(measure, Real{0});
    while (!passes(measure)) measure = std::nextafter(measure, far);
    return measure;
  }

  KERNOS_INLINE bool are_partners(int own, int other) const {
    if (cells.pairs.slope == 1 && cells.exclusions.groups == nullptr) return own != other;
    const int a = cells.numbers[own];
    const int b = cells.numbers[other];
    return cells.are_paired(a, b) && !cells.exclusions.excludes(a, b);
  }

  // Of one pair, by its nearest image.
  KERNOS_INLINE bool is_near(int own, int other) const {
    return measure(space.load(own), other) <= limit;
  }

  // Calls visit(other, measure) for each partner, until is_done(). With `once`, a pair comes up for
  // only one of its points.
  template <class Visit, class IsDone>
  KERNOS_INLINE void visit_until(int own, bool once, const IsDone& is_done,
                                 const Visit& visit) const {
    if constexpr (sifts) {
      sift_until(own, once, is_done, [&](int first, const Sieve<Real>& sieve, int count) {
        for (int k = 0; k < count; ++k)
          visit(first + sieve.places[k], sieve.values[sieve.places[k]]);
      });
    } else {
      const auto point = space.load(own);
      if constexpr (has_images) visit_own_images(own, once, visit);
      cells.visit_candidates(own, once, [&](int other, int last) {
        for (; other < last && !is_done(); ++other) {
          if constexpr (has_images) {
            visit_images(own, other, apart(point, other), visit);
          } else if (const Real found = measure(point, other);
                     found <= limit && are_partners(own, other)) {
            visit(other, found);
          }
        }
      });
    }
  }

  // The same for many at a time: visit(first, sieve, count), whose places count from `first`.
  template <class Visit, class IsDone>
  KERNOS_INLINE void sift_until(int own, bool once, const IsDone& is_done,
                                const Visit& visit) const {
    const bool are_all_partners =
        once && cells.pairs.slope == 1 && cells.exclusions.groups == nullptr;
    Sieve<Real> sieve;
    cells.visit_candidates(own, once, [&](int first, int last) {
      for (; first < last && !is_done(); first += sieve.length) {
        const int near = sift(own, first, std::min(+sieve.length, last - first), sieve);
        int count = are_all_partners ? near : 0;
        for (int k = count; k < near; ++k) {
          const std::uint8_t place = sieve.places[k];
          if (are_partners(own, first + place)) sieve.places[count++] = place;
        }
        visit(first, sieve, count);
      }
    });
  }

  template <class Visit>
  KERNOS_INLINE void visit(int own, bool once, const Visit& visit) const {
    visit_until(
        own, once, [] { return false; }, visit);
  }

  // They come in opposite pairs, and the first half is visited before the point itself.
  template <class Visit>
  KERNOS_INLINE void visit_own_images(int own, bool once, const Visit& visit) const {
    bool is_first_half = true;
    if (cells.pairs.slope == 0) return;
    space.images.visit({}, [&](Real square) {
      if (square == 0) is_first_half = false;
      if (square > 0 && square <= limit && (is_first_half || !once)) visit(own, square);
    });
  }

 private:
  KERNOS_INLINE Triple<Real> apart(const Triple<Real>& point, int other) const {
    const Triple<Real> there = space.load(other);
    return {point[0] - there[0], point[1] - there[1], point[2] - there[2]};
  }

  template <int Count>
  KERNOS_SHARED std::array<Real, Count> general_measures(int point, int first) const {
    return space.template distances<Count>(point, first);
  }

  KERNOS_INLINE Real measure(const typename Space::Point& point, int other) const {
    if constexpr (has_squares) {
      return space.images(apart(point, other));
    } else {
      return general_measures<1>(point, other)[0];
    }
  }

  // Returns how many are at least `far`.
  template <class Images>
  KERNOS_INLINE auto fill_squares(const Images images, int own, int first, int count, Real far,
                                  Real* squares) const {
    const Space rest = space.from(first);
    const Triple<Real> point = space.load(own);
    std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t> far_ones = 0;
    KERNOS_VECTORISE
    for (int k = 0; k < count; ++k) {
      const Triple<Real> there = rest.load(k);
      squares[k] = images({point[0] - there[0], point[1] - there[1], point[2] - there[2]});
      far_ones += squares[k] >= far ? 1 : 0;
    }
    return far_ones;
  }

  // Measures a run of candidates in vectors, and returns how many are within the range.
  KERNOS_FLATTEN int sift(int own, int first, int count, Sieve<Real>& sieve) const {
    constexpr int step = Sieve<Real>::step;
    if constexpr (has_squares) {
      // Images are most of the work, and deep in a large cell they seldom change anything.
      const int whole = divide_up(count, step) * step;
      const bool is_deep = unfolded > 0 && cells.own_cells[own].faces == 0;
      if (!is_deep ||
          fill_squares(NoImages<Real>{}, own, first, whole, unfolded, sieve.values.data()) > 0)
        fill_squares(space.images, own, first, whole, 0, sieve.values.data());
    } else {
      for (int k = 0; k < count; k += step)
        std::ranges::copy(general_measures<step>(own, first + k), &sieve.values[k]);
    }
    return sieve.keep_up_to(limit, count);
  }

  template <class Visit>
  KERNOS_INLINE void visit_images(int own, int other, const Triple<Real>& difference,
                                  const Visit& visit) const {
    if (!cells.are_paired(cells.numbers[own], cells.numbers[other])) return;
    Real excluded = -1;
    if (cells.exclusions.excludes(cells.numbers[own], cells.numbers[other])) {
      excluded = limit;
      space.images.visit(difference, [&](Real square) { excluded = std::min(excluded, square); });
    }
    space.images.visit(difference, [&](Real square) {
      if (square == excluded) {
        excluded = -1;
      } else if (square <= limit) {
        visit(other, square);
      }
    });
  }
};

template <class Space, class Real>
Search<Space> search_in(const Space& space, const CellList<Real>& cells, bool is_angle) {
  Search<Space> search{space, cells.view(), is_angle};
  const Real beyond = search.threshold(static_cast<Real>(cells.range), true);
  search.limit = std::isinf(beyond) ? beyond : std::nextafter(beyond, Real{0});
  double width = HUGE_VAL;
  for (int k = 0; k < cells.sorted.lattice.rank; ++k)
    width = std::min(width, cells.sorted.lattice.width(k));
  if (cells.sorted.lattice.rank > 0 && width > 8 * cells.range)
    search.unfolded = static_cast<Real>(0.24 * width * width);
  return search;
}

// Calls use(search), for the pairs up to and including the cell list's range, each by its nearest
// image.
template <class Real, class Use>
auto with_search(const CellList<Real>& cells, const Use& use) {
  DevicePoints<Real> points = cells.sorted;
  const bool is_angle = points.metric.kind == MetricKind::angle && points.dimensions <= 3;
  if (is_angle) points.metric = {};
  return with_space(
      points, [&](const auto& space) { return use(search_in(space, cells, is_angle)); },
      cells.range);
}

// The same, by every image if `counts_images` and there are several.
template <class Real, class Use>
auto with_search(const CellList<Real>& cells, bool counts_images, const Use& use) {
  const DevicePoints<Real>& points = cells.sorted;
  if (!Reach(cells.range, counts_images).has_images(points.lattice, points.metric))
    return with_search(cells, use);
  EveryImage<Real> images{tilted_images<Real, false>(points.lattice), {}};
  for (int k = 0; k < points.lattice.rank; ++k)
    images.reaches[k] = static_cast<Real>(cells.range / points.lattice.width(k) + 1e-3);
  using Space = Spatial<Real, EveryImage<Real>>;
  return use(search_in(Space{points.coordinates.data(), points.stride(), images}, cells, false));
}

}  // namespace kernos::pairs
