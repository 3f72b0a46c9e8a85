// Cells that a stencil does not describe, as rows of a matrix. Such a cell has one node or several,
// which are linked to each other and to nodes in the six cells beside it. Its first node has the
// cell's own place in a vector, and the others lie side by side behind all cells.
#pragma once

#include "kernos/core/box.hpp"
#include "kernos/core/portable.hpp"

namespace kernos::linear {

inline constexpr int most_nodes_in_a_cell = 12;

struct RowCell {
  std::array<int, 3> index;  // local
  int first_row;
};

struct alignas(8) Row {
  int offset;
  int first_link;
};

// Both lists have one more entry, which ends the last.
struct RowLayout {
  const int* numbers = nullptr;  // of each cell in the list, or -1
  const RowCell* cells = nullptr;
  const Row* rows = nullptr;
  const int* others = nullptr;  // by link, as offsets
  int owned_cells = 0;          // which come first
  int owned_rows = 0;
  int first_extra = 0;  // the offset of the first node that is not a cell's first

  KERNOS_INLINE int number_of(std::int64_t offset) const {
    return numbers == nullptr ? -1 : numbers[offset];
  }

  // The rows of one cell.
  struct Group {
    int first, count;
    int first_offset, second_offset;

    // Of the node with that offset in this cell, or -1.
    KERNOS_INLINE int place_of(int offset) const {
      if (offset == first_offset) return 0;
      return offset >= second_offset && offset < second_offset + count - 1
                 ? offset - second_offset + 1
                 : -1;
    }
    KERNOS_INLINE int offset_of(int place) const {
      return place == 0 ? first_offset : second_offset + place - 1;
    }
  };

  KERNOS_INLINE Group group(int cell) const {
    const int first = cells[cell].first_row;
    return {first, cells[cell + 1].first_row - first, rows[first].offset,
            first_extra + first - cell};
  }
};

struct Rows : RowLayout {
  const double* weights = nullptr;      // by link
  const double* absorptions = nullptr;  // by row

  template <class Visit>
  KERNOS_INLINE void visit_links(int row, const Visit& visit) const {
    for (int k = rows[row].first_link; k < rows[row + 1].first_link; ++k)
      visit(others[k], weights[k]);
  }

  KERNOS_INLINE double product(int row, const float* vector) const {
    const auto own = static_cast<double>(vector[rows[row].offset]);
    double sum = absorptions[row] * own;
    visit_links(row, [&](int other, double weight) {
      sum = multiply_add(weight, own - static_cast<double>(vector[other]), sum);
    });
    return sum;
  }
};

// The nodes of one cell, solved together however tightly they are linked. With up to two, all of it
// stays in registers.
template <class Real, int Most>
class CellSystem {
 public:
  KERNOS_INLINE explicit CellSystem(int count) : count_(Most == 2 ? 2 : count) {
    for (int k = 0; k < count_; ++k) absorptions[k] = values[k] = 0;
    for (int k = 0; k < count_ * (count_ - 1) / 2; ++k) weights_[k] = 0;
  }

  // NOLINTBEGIN(*-member-init): written before read
  std::array<Real, Most> absorptions;
  std::array<Real, Most> values;  // the right sides, and then the solution

  KERNOS_INLINE Real& weight(int later, int earlier) {
    return weights_[Most == 2 ? 0 : later * (later - 1) / 2 + earlier];
  }

  // As in dense_inverse(), with no subtraction.
  KERNOS_INLINE void solve() {
    for (int node = count_ - 1; node >= 0; --node) {
      Real pivot = absorptions[node];
      for (int other = 0; other < node; ++other) pivot += weight(node, other);
      const Real inverse = pivot > 0 ? 1 / pivot : 0;
      for (int other = 0; other < node; ++other) {
        const Real share = weight(node, other) * inverse;
        absorptions[other] += share * absorptions[node];
        values[other] += share * values[node];
        for (int third = 0; third < other; ++third)
          weight(other, third) += share * weight(node, third);
      }
      absorptions[node] = inverse;
    }
    for (int node = 0; node < count_; ++node) {
      for (int other = 0; other < node; ++other)
        values[node] += weight(node, other) * values[other];
      values[node] *= absorptions[node];
    }
  }

 private:
  int count_;
  std::array<Real, Most*(Most - 1) / 2> weights_;
  // NOLINTEND(*-member-init)
};

// Calls visit(0) ... visit(count - 1), unrolled where there are two at most.
template <int Most, class Visit>
KERNOS_INLINE void visit_places(int count, const Visit& visit) {
  if constexpr (Most == 2) {
    visit(0);
    if (count > 1) visit(1);
  } else {
    for (int place = 0; place < count; ++place) visit(place);
  }
}

}  // namespace kernos::linear
