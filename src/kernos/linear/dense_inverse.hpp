#pragma once

#include <vector>

namespace kernos::linear {

// A small network: the weights between nodes, row by row, and what each node absorbs.
struct DenseNetwork {
  std::vector<double> weights;
  std::vector<double> absorptions;
};

// The inverse of its matrix. In each part that absorbs nothing, the last node is held at 0.
std::vector<double> dense_inverse(DenseNetwork network);

}  // namespace kernos::linear
