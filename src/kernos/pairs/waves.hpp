// A periodic cell's wave vectors, and the points' density at each: the sum of w exp(i q.r).
#pragma once

#include <complex>
#include <vector>

#include "kernos/pairs/lattice.hpp"

namespace kernos::pairs {

// The wave vectors whose counts of periods are (h, k, l) to (h + length - 1, k, l).
struct WaveRun {
  static constexpr int length = 8;
  int h, k, l;
};

// The wave number of one of a run.
double wave_number(const Lattice& lattice, const WaveRun& run, int index);

// They hold one of each opposite pair from `low` to `high`, and some others. (0, 0, 0) and those
// before it are not among them.
std::vector<WaveRun> wave_runs(const Lattice& lattice, double low, double high);

struct Scatterer {
  Vector3 fractions;  // of the periods
  double weight;
};

// Run after run, and always in double precision.
std::vector<std::complex<double>> density_modes(const std::vector<Scatterer>& scatterers,
                                                const std::vector<WaveRun>& runs);

}  // namespace kernos::pairs
