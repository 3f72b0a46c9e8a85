#pragma once

#include <span>
#include <vector>

#include "kernos/core/grid.hpp"
#include "kernos/geometry/label_view.hpp"
#include "kernos/geometry/shape.hpp"

namespace kernos::geometry {

inline constexpr int most_bodies = 255;

// Which shape holds the centre of each cell of a rank's box and its ghosts: 0 for none, else the
// shape's number from 1. Later shapes paint over earlier ones.
class Labels {
 public:
  Labels(const Grid& grid, std::span<const Shape> shapes);

  std::uint8_t operator()(const Index3& cell) const {
    return values_.empty() ? 0 : values_[box_.offset_of(cell)];
  }

  int body_count() const { return static_cast<int>(counts_.size()) - 1; }

  // In the whole domain.
  std::int64_t cells_with(int label) const { return static_cast<std::int64_t>(counts_[label]); }

  // The same however the ranks share the grid.
  std::uint64_t fingerprint(const Grid& grid) const;

  // In the order of box(); empty when there are no shapes.
  const std::vector<std::uint8_t>& values() const { return values_; }
  const Box& box() const { return box_; }
  LabelView view() const { return {box_, values_.empty() ? nullptr : values_.data()}; }

 private:
  void paint(const Grid& grid, const Shape& shape, std::uint8_t label);
  void count(const Grid& grid);

  Box box_;
  std::vector<std::uint8_t> values_;
  std::vector<std::uint64_t> counts_;
};

}  // namespace kernos::geometry
