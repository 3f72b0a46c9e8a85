// The solver's kernels. Each group is compiled in a file of its own, for both precisions.
#pragma once

#include "kernos/pairs/cell_list.hpp"
#include "kernos/pairs/solver.hpp"

namespace kernos::pairs {

template <class Real>
void fill_matrix(const DevicePoints<Real>& points, const PairSet& pairs, Band rows, Real* band);

template <class Real>
Statistics summarise(const DevicePoints<Real>& points, Band rows);

template <class Real>
Pair locate(const DevicePoints<Real>& points, const Extreme& extreme);

template <class Real>
Counts count_all_pairs(const DevicePoints<Real>& points, const Bins& bins, Band rows);

template <class Real>
Counts count_near_pairs(const CellList<Real>& cells, const Bins& bins, Band pieces,
                        std::int64_t of);

template <class Real>
WeightedCounts weigh_near_pairs(const CellList<Real>& cells, const Shells& shells, Band pieces,
                                std::int64_t of);

// These three write to the device. `of_points` may be null.
template <class Real>
void count_neighbours(const CellList<Real>& cells, bool counts_images, Band points, int* of_points,
                      std::int64_t* in_rows);

template <class Real>
void list_neighbours(const CellList<Real>& cells, bool counts_images, Band rows,
                     const std::int64_t* row_starts, std::int64_t count, std::int64_t* pairs,
                     Real* distances);

template <class Real>
std::int64_t label_clusters(const CellList<Real>& cells, bool counts_images, int least_points,
                            std::int64_t* labels);

template <class Real>
NeighbourList find_nearest(const Sample& sample, const DevicePoints<Real>& points, int count,
                           Band rows);

}  // namespace kernos::pairs
