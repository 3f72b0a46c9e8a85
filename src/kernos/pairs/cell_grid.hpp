// Cells at least as wide as a search reaches. Cell (x, y, z) goes to the bucket
// (x + a y + b z) mod T, so memory follows the number of points however far apart they lie. The
// cells around any one have different buckets; far cells that share one only add candidates.
// Full cells are cut into slices along x, so that a search can stop where its ball does.
#pragma once

#include "kernos/pairs/settings.hpp"

namespace kernos::pairs {

struct CellAxis {
  Vector3 direction{};      // times the chosen coordinates gives the cell's index
  std::int64_t period = 0;  // in cells; 0 if open
  std::int64_t stride = 0;  // in buckets; 0 if the axis has just one cell
  int wrap = 0;             // the step from the last cell to the first
  float width = 0;          // of a cell, in reaches, where the search is a ball; else 0
};

struct CellGrid {
  std::array<int, 3> coordinates{0, 1, 2};
  std::array<CellAxis, 3> axes;
  int buckets = 1;
  int slices = 1;    // a power of two. Axis 0 has them for its cells, and each is a bucket
  float reach = 0;   // in slices; 0 if there is just one
  double share = 1;  // of all pairs that are candidates, were the points spread evenly
};

// For pairs up to `distance`, as arithmetic with that rounding error finds them. The sample may be
// just a few of that many points.
CellGrid plan_cells(const Sample& sample, const Metric& metric, double distance, double rounding,
                    std::optional<std::int64_t> points = {});

// A first guess at the distance within which a point has that many neighbours.
double guess_distance(const Sample& sample, const Metric& metric, int neighbours);

}  // namespace kernos::pairs
