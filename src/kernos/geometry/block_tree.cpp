#include "kernos/geometry/block_tree.hpp"

#include <bit>

#include "kernos/ranks/host_threads.hpp"

namespace kernos::geometry {

BlockTree::BlockTree(const std::vector<Block>& blocks) {
  if (blocks.empty()) return;
  for (const Block& block : blocks) {
    const Vector3 centre = minus(between(block.low, block.high, 0.5), blocks[0].low);
    entries_.push_back({{static_cast<float>(centre[0]), static_cast<float>(centre[1]),
                         static_cast<float>(centre[2])},
                        static_cast<std::uint32_t>(entries_.size())});
  }
  nodes_.resize(2 * std::bit_ceil((blocks.size() + 3) / 4));
  build({0, 0, entries_.size()}, blocks);
}

Block BlockTree::build(const Range& range, const std::vector<Block>& blocks) {
  Entry* const begin = entries_.data() + range.begin;
  Entry* const end = entries_.data() + range.end;
  if (range.is_leaf()) {
    Block bounds = blocks[begin->number];
    for (const Entry* entry = begin; entry != end; ++entry)
      bounds = enclosing(bounds, blocks[entry->number]);
    return nodes_[range.node] = bounds;
  }
  std::array<float, 3> low = begin->centre;
  std::array<float, 3> high = low;
  for (const Entry* entry = begin; entry != end; ++entry) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], entry->centre[axis]);
      high[axis] = std::max(high[axis], entry->centre[axis]);
    }
  }
  const int widest =
      std::max({0, 1, 2}, [&](int a, int b) { return high[a] - low[a] < high[b] - low[b]; });
  std::nth_element(
      begin, entries_.data() + range.left().end, end,
      [widest](const Entry& a, const Entry& b) { return a.centre[widest] < b.centre[widest]; });
  if (range.node >= 15 || end - begin < 1 << 16)
    return nodes_[range.node] =
               enclosing(build(range.left(), blocks), build(range.right(), blocks));
  in_parallel(2,
              [&](std::int64_t half) { build(half == 0 ? range.left() : range.right(), blocks); });
  return nodes_[range.node] = enclosing(nodes_[range.left().node], nodes_[range.right().node]);
}

void BlockTree::visit_near(const Block& query,
                           const std::function<void(std::size_t)>& visit) const {
  descend([&](std::size_t /*node*/, const Block& bounds) { return meet(bounds, query); }, visit);
}

}  // namespace kernos::geometry
