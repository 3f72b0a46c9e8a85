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
  void search(const Range& range, const Block& query,
              const std::function<void(std::size_t)>& visit) const;

  std::vector<Entry> entries_;
  std::vector<Block> nodes_;
};

}  // namespace kernos::geometry
