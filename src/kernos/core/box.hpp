#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace kernos {

using Index3 = std::array<std::int64_t, 3>;
using Vector3 = std::array<double, 3>;

constexpr Index3 step_along(Index3 cell, int axis, std::int64_t steps) {
  cell[axis] += steps;
  return cell;
}

constexpr Index3 shifted(const Index3& cell, const Index3& shift) {
  return {cell[0] + shift[0], cell[1] + shift[1], cell[2] + shift[2]};
}

constexpr Index3 negated(const Index3& shift) { return {-shift[0], -shift[1], -shift[2]}; }

// The cells from `low` up to, but not including, `high`.
struct Box {
  Index3 low{};
  Index3 high{};

  constexpr std::int64_t extent(int axis) const {
    return high[axis] > low[axis] ? high[axis] - low[axis] : 0;
  }
  constexpr Index3 extents() const { return {extent(0), extent(1), extent(2)}; }
  constexpr std::int64_t size() const { return extent(0) * extent(1) * extent(2); }

  constexpr bool contains(const Index3& cell) const {
    return low[0] <= cell[0] && cell[0] < high[0] && low[1] <= cell[1] && cell[1] < high[1] &&
           low[2] <= cell[2] && cell[2] < high[2];
  }

  // A cell's place in an array that holds just this box, x fastest.
  constexpr std::int64_t offset_of(const Index3& cell) const {
    return ((cell[2] - low[2]) * extent(1) + cell[1] - low[1]) * extent(0) + cell[0] - low[0];
  }
  constexpr Index3 cell_at(std::int64_t offset) const {
    const std::int64_t row = offset / extent(0);
    return {low[0] + offset % extent(0), low[1] + row % extent(1), low[2] + row / extent(1)};
  }

  bool operator==(const Box&) const = default;
};

constexpr Box shifted(const Box& box, const Index3& shift) {
  return {shifted(box.low, shift), shifted(box.high, shift)};
}

constexpr Box overlap(const Box& a, const Box& b) {
  Box both;
  for (int axis = 0; axis < 3; ++axis) {
    both.low[axis] = std::max(a.low[axis], b.low[axis]);
    both.high[axis] = std::min(a.high[axis], b.high[axis]);
  }
  return both;
}

// Visits a box on the host, in the order of offset_of.
template <class Visit>
void visit_cells(const Box& box, const Visit& visit) {
  for (std::int64_t z = box.low[2]; z < box.high[2]; ++z) {
    for (std::int64_t y = box.low[1]; y < box.high[1]; ++y) {
      for (std::int64_t x = box.low[0]; x < box.high[0]; ++x) visit(Index3{x, y, z});
    }
  }
}

// Calls visit(first cell, length) for each row along x.
template <class Visit>
void visit_rows(Box box, const Visit& visit) {
  const std::int64_t length = box.extent(0);
  box.high[0] = box.low[0] + std::min<std::int64_t>(length, 1);
  visit_cells(box, [&](const Index3& first) { visit(first, length); });
}

// Cuts a box into slabs of at most `most_cells`: whole planes or rows where they fit.
template <class Visit>
void visit_slabs(const Box& box, std::int64_t most_cells, const Visit& visit) {
  if (box.size() == 0) return;
  Index3 shape{};
  Box slabs;
  for (int axis = 0; axis < 3; ++axis) {
    shape[axis] = std::clamp<std::int64_t>(most_cells, 1, box.extent(axis));
    slabs.high[axis] = (box.extent(axis) + shape[axis] - 1) / shape[axis];
    most_cells /= box.extent(axis);
  }
  visit_cells(slabs, [&](const Index3& index) {
    Box slab;
    for (int axis = 0; axis < 3; ++axis) {
      slab.low[axis] = box.low[axis] + index[axis] * shape[axis];
      slab.high[axis] = std::min(slab.low[axis] + shape[axis], box.high[axis]);
    }
    visit(slab);
  });
}

}  // namespace kernos
