// Finds the cells that surfaces cut, and cuts them. Cells that are cut alike, as along a box's
// side, are one kind and are worked out once. For one thread.
#pragma once

#include <deque>
#include <unordered_map>

#include "kernos/geometry/cuts/cut_cell.hpp"
#include "kernos/geometry/cuts/outline.hpp"
#include "kernos/geometry/labels.hpp"

namespace kernos::geometry {

class Cutter {
 public:
  // Without labels all cells have 0. The shapes must be those of the labels, or none.
  Cutter(const Grid& grid, std::span<const Shape> shapes, const Labels* labels);

  // Calls visit(cell, kind) where surfaces may pass through a box, which may lie beyond a periodic
  // face.
  void cut(const Box& box, const std::function<void(const Index3&, int)>& visit);

  // A cell that is not visited is of the kind that has its label's number.
  const CutCell& kind(int number) const { return kinds_[number]; }

  // How often a cell had too many surfaces, and was left whole.
  int overfull() const { return overfull_; }

 private:
  int label(const Index3& cell) const;
  void descend(const Box& box, const Index3& shift, std::size_t first_near,
               const std::function<void(const Index3&, int)>& visit);
  int kind_of(const Index3& cell, int label, std::span<const int> near);

  const Grid& grid_;
  std::span<const Shape> shapes_;
  const Labels* labels_;
  Outline outline_;
  std::vector<int> near_;  // a stack of lists of shapes
  std::vector<int> part_labels_;
  std::string key_;
  std::unordered_map<std::string, Arrangement> arrangements_;
  std::unordered_map<std::string, int> numbers_;
  std::deque<CutCell> kinds_;
  int overfull_ = 0;
};

}  // namespace kernos::geometry
