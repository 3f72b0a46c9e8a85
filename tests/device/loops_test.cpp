#include "kernos/device/loops.hpp"

#include <gtest/gtest.h>

#include "kernos/device/array.hpp"
#include "kernos/device/reduce.hpp"

namespace kernos {
namespace {

std::vector<std::uint8_t> count_visits(const Box& box) {
  std::vector<std::uint8_t> counts(box.size());
  const Array<std::uint8_t> visits = to_device("visits", counts);
  for_each_cell(
      "count", box, KOKKOS_LAMBDA(const Index3& cell) { ++visits(box.offset_of(cell)); });
  copy_to_host(visits, box.size(), counts.data());
  return counts;
}

Reduction<2> sum_offsets(const Box& box) {
  return reduce_cells<Reduction<2>>(
      "sum", box, KOKKOS_LAMBDA(const Index3& cell, Reduction<2>& partial) {
        const auto offset = static_cast<double>(box.offset_of(cell));
        partial.sum[0] += 1;
        partial.sum[1] += offset;
        partial.raise(0, -1 - offset);
      });
}

class Loops : public testing::TestWithParam<Box> {};

TEST_P(Loops, VisitEveryCellOnce) {
  const std::vector<std::uint8_t> counts = count_visits(GetParam());
  EXPECT_EQ(std::count(counts.begin(), counts.end(), 1), GetParam().size());
}

TEST_P(Loops, TallyEveryCellOnce) {
  const Reduction<2> total = sum_offsets(GetParam());
  const auto cells = static_cast<double>(GetParam().size());
  EXPECT_EQ(total.sum[0], cells);
  EXPECT_EQ(total.sum[1], cells * (cells - 1) / 2);
  EXPECT_EQ(total.maximum[0], cells > 0 ? -1 : -std::numeric_limits<double>::infinity());
}

// The last two have more tiles along y or z than one CUDA launch may.
INSTANTIATE_TEST_SUITE_P(Boxes, Loops,
                         testing::Values(Box{{}, {0, 3, 3}}, Box{{}, {1, 1, 1}},
                                         Box{{-1, 2, -3}, {8, 9, 4}}, Box{{}, {20011, 3, 2}},
                                         Box{{}, {1024, 1024, 1}}, Box{{}, {129, 70001, 1}},
                                         Box{{}, {129, 1, 70001}}));

}  // namespace
}  // namespace kernos
