#include "kernos/pairs/waves.hpp"

#include <numbers>

#include "kernos/core/vector.hpp"

namespace kernos::pairs {

double wave_number(const Lattice& lattice, const WaveRun& run, int index) {
  const Vector3 turns = plus(times(lattice.duals[0], run.h + index),
                             plus(times(lattice.duals[1], run.k), times(lattice.duals[2], run.l)));
  return 2 * std::numbers::pi * norm(turns);
}

std::vector<WaveRun> wave_runs(const Lattice& lattice, double low, double high) {
  std::array<int, 3> most{};
  for (int k = 0; k < lattice.rank; ++k)
    most[k] = static_cast<int>(high * norm(lattice.basis[k]) / (2 * std::numbers::pi));
  std::vector<WaveRun> runs;
  for (int l = 0; l <= most[2]; ++l) {
    for (int k = l == 0 ? 0 : -most[1]; k <= most[1]; ++k) {
      for (int h = l == 0 && k == 0 ? 1 : -most[0]; h <= most[0];) {
        const double number = wave_number(lattice, {h, k, l}, 0);
        const bool is_wanted = low <= number && number < high;
        if (is_wanted) runs.push_back({h, k, l});
        h += is_wanted ? WaveRun::length : 1;
      }
    }
  }
  return runs;
}

}  // namespace kernos::pairs
