#include "kernos/linear/dense_inverse.hpp"

#include <numeric>

namespace kernos::linear {

// Elimination in the form of Grassmann, Taksar and Heyman. It never subtracts, so it is accurate at
// any contrast, and a singular part shows as a pivot of exactly 0.
std::vector<double> dense_inverse(DenseNetwork network) {
  std::vector<double>& weights = network.weights;
  std::vector<double>& absorptions = network.absorptions;
  const std::size_t size = absorptions.size();
  std::vector<double> inverse(size * size);
  std::vector<double> inverse_pivots(size);
  const auto add_row = [size](std::vector<double>& matrix, std::size_t to, std::size_t from,
                              double factor) {
    if (factor == 0) return;
    for (std::size_t k = 0; k < size; ++k)
      matrix[to * size + k] += factor * matrix[from * size + k];
  };

  for (std::size_t node = 0; node < size; ++node) {
    const double* const row = &weights[node * size];
    const double pivot = std::accumulate(row + node + 1, row + size, absorptions[node]);
    inverse_pivots[node] = pivot > 0 ? 1 / pivot : 0;
    inverse[node * size + node] = 1;
    for (std::size_t later = node + 1; later < size; ++later) {
      const double share = weights[later * size + node] * inverse_pivots[node];
      absorptions[later] += share * absorptions[node];
      add_row(weights, later, node, share);
      add_row(inverse, later, node, share);
    }
  }
  for (std::size_t node = size; node-- > 0;) {
    for (std::size_t later = node + 1; later < size; ++later)
      add_row(inverse, node, later, weights[node * size + later]);
    for (std::size_t k = 0; k < size; ++k) inverse[node * size + k] *= inverse_pivots[node];
  }
  return inverse;
}

}  // namespace kernos::linear
