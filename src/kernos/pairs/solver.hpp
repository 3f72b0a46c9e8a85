// Distances between the points of one sample, a piece at a time.
#pragma once

#include <memory>

#include "kernos/core/precision.hpp"
#include "kernos/pairs/settings.hpp"
#include "kernos/pairs/statistics.hpp"

namespace kernos::pairs {

// A second set's points are numbered from 0 again, here and in lists.
using Pair = std::array<std::int64_t, 2>;

// In the order of Bins.
using Counts = std::vector<std::int64_t>;

// Bins between any edges, which rise. Each histogram has the slots of Bins.
struct Shells {
  std::vector<double> edges;
  int species = 1;
  bool counts_images = false;
  // Of two sets only the first then looks for partners, which spares the pairs within the second.
  bool starts_from_first_set = true;
};

struct WeightedCounts {
  Counts counts;
  std::vector<double> weights;  // the sums of the pairs' products; empty without
};

// For a band of points.
struct NeighbourCounts {
  std::vector<int> of_points;
  std::vector<int> in_rows;  // the pairs in each one's row of the PairSet
};

// Row after row.
struct NeighbourList {
  std::vector<int> points;
  std::vector<double> distances;
};

class Solver {
 public:
  virtual ~Solver() = default;

  // The sample must stay as it is until the next one.
  virtual void load(const Sample& sample) = 0;

  // With a map, these serve only what needs no cell list. They never serve nearest().
  virtual void load(const HeldPoints& held, const AxisMap& map, const Lattice& lattice) = 0;
  void load(const HeldPoints& held, const AxisMap& map) { load(held, map, {}); }

  // The first point that has a coordinate which is not finite.
  virtual std::optional<std::int64_t> flawed_point() const = 0;

  virtual Statistics statistics(Band rows) const = 0;

  // The first pair that has it.
  virtual Pair pair_with(const Extreme& extreme) const = 0;

  // Fills that part of the matrix on the device. May return before it has finished.
  virtual void compute_matrix(const PairSet& pairs, Band rows) = 0;

  // Copies the part last computed, in the solver's precision, to the host or the device.
  virtual void read_matrix(void* target) const = 0;

  // Both in one, and without a copy if the target is on the device.
  virtual void write_matrix(const PairSet& pairs, Band rows, void* target) = 0;

  // This and the next are for samples without exclusions.
  virtual Counts histogram(const Bins& bins, Band rows) const = 0;

  // By a cell list, which is cut into `of` pieces. They add up to exactly the same.
  virtual Counts near_histogram(const Bins& bins, Band pieces, std::int64_t of) = 0;

  // The same with all that a sample and its bins can ask for.
  virtual WeightedCounts weighted_histogram(const Shells& shells, Band pieces, std::int64_t of) = 0;

  // Up to and including the cutoff. A row's neighbours rise by number; `row_starts` begins with 0.
  virtual NeighbourCounts count_within(Reach cutoff, Band points) = 0;
  virtual NeighbourList list_within(Reach cutoff, Band rows,
                                    const std::vector<std::int64_t>& row_starts) = 0;

  // The same for all rows, without leaving the device. The first gives the size of the second's
  // targets, which may be on the host too. The distances are in the solver's precision.
  virtual std::int64_t count_pairs(Reach cutoff) = 0;
  virtual void write_pairs(Reach cutoff, std::int64_t* pairs, void* distances) = 0;

  // DBSCAN, of which friends of friends is the case of 1. A label is -1 for noise, and else counts
  // the clusters in the order of their first core points. Returns how many there are.
  virtual std::int64_t write_clusters(Reach cutoff, int least_points, std::int64_t* labels) = 0;

  // For each row, nearest first, and equals by number. There must be that many.
  virtual NeighbourList nearest(int count, Band rows) const = 0;
};

std::unique_ptr<Solver> make_solver(Precision precision, const Metric& metric = {});

}  // namespace kernos::pairs
