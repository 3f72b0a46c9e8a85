#pragma once

#include "kernos/pairs/solver.hpp"

namespace kernos {

// Euclidean neighbours and clusters of points that a program holds, on the host or the device, in
// up to three dimensions and in their own precision. The targets may be on either too. Every image
// in range counts. The device's memory is kept from call to call, unless it is much. It needs a
// Runtime.
class NeighbourSearch {
 public:
  // Returns how many pairs are up to and including the cutoff apart.
  std::int64_t count_pairs(const pairs::HeldPoints& held, const std::optional<Cell>& cell,
                           double cutoff);

  // Those last counted, sorted, with two numbers for each. On a GPU those begin at a multiple of 16
  // bytes.
  void write_pairs(std::int64_t* numbers, void* distances);

  // As pairs::Solver's.
  std::int64_t write_clusters(const pairs::HeldPoints& held, const std::optional<Cell>& cell,
                              double cutoff, int least_points, std::int64_t* labels);

 private:
  void load(const pairs::HeldPoints& held, const std::optional<Cell>& cell, double cutoff);
  void release_if_large();

  Precision precision_{};
  std::int64_t points_ = 0;
  double cutoff_ = 0;
  std::unique_ptr<pairs::Solver> solver_;
};

}  // namespace kernos
