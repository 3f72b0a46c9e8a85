// Finds, among many blocks, those that touch a given one.
#pragma once

#include <functional>
#include <vector>

#include "kernos/geometry/primitives.hpp"

namespace kernos::geometry {

class BlockTree {
 public:
  BlockTree() = default;
  explicit BlockTree(const std::vector<Block>& blocks);

  Block bounds() const { return nodes_.empty() ? Block{} : nodes_[0]; }

  // Visits the number of each block that touches `query`, and of a few that lie near it.
  void visit_near(const Block& query, const std::function<void(std::size_t)>& visit) const;

  // Walks down from the root wherever enters(node, bounds) holds, to visit(number of a block).
  template <class Enters, class Visit>
  void descend(const Enters& enters, const Visit& visit) const {
    if (!entries_.empty()) descend({0, 0, entries_.size()}, enters, visit);
  }

  // For each node, what join makes of the values of its blocks.
  template <class Value, class ValueOf, class Join>
  std::vector<Value> fold(const ValueOf& value_of, const Join& join) const {
    std::vector<Value> values(nodes_.size());
    if (!entries_.empty()) fold({0, 0, entries_.size()}, value_of, join, values);
    return values;
  }

 private:
  struct Entry {
    std::array<float, 3> centre;
    std::uint32_t number;
  };
  // Node k has the children 2k + 1 and 2k + 2, which halve its entries.
  struct Range {
    std::size_t node, begin, end;

    bool is_leaf() const { return end - begin <= 4; }
    Range left() const { return {2 * node + 1, begin, (begin + end) / 2}; }
    Range right() const { return {2 * node + 2, (begin + end) / 2, end}; }
  };

  Block build(const Range& range, const std::vector<Block>& blocks);

  template <class Enters, class Visit>
  void descend(const Range& range, const Enters& enters, const Visit& visit) const {
    if (!enters(range.node, nodes_[range.node])) return;
    if (range.is_leaf()) {
      for (std::size_t k = range.begin; k < range.end; ++k) visit(entries_[k].number);
    } else {
      descend(range.left(), enters, visit);
      descend(range.right(), enters, visit);
    }
  }

  template <class Value, class ValueOf, class Join>
  Value fold(const Range& range, const ValueOf& value_of, const Join& join,
             std::vector<Value>& values) const {
    if (!range.is_leaf()) {
      return values[range.node] = join(fold(range.left(), value_of, join, values),
                                       fold(range.right(), value_of, join, values));
    }
    Value all = value_of(entries_[range.begin].number);
    for (std::size_t k = range.begin + 1; k < range.end; ++k)
      all = join(all, value_of(entries_[k].number));
    return values[range.node] = all;
  }

  std::vector<Entry> entries_;
  std::vector<Block> nodes_;
};

}  // namespace kernos::geometry
