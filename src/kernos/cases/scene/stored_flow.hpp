// A flow's snapshot, for a grid of any resolution.
#pragma once

#include <map>

#include "kernos/core/grid.hpp"
#include "kernos/formats/hdf5.hpp"

namespace kernos::cases {

// A folder stands for its last snapshot.
io::Path snapshot_named(const io::Path& path);

// Interpolates linearly between its cells, and keeps the outermost values beyond them.
class StoredFlow {
 public:
  StoredFlow(io::Path path, const Grid& target);

  const Grid& grid() const { return grid_; }

  // The share of the domain that it covers, to within one of its cells. One layer has no ends.
  double coverage() const;

  // The velocity and the pressure in each of the target's cells.
  void operator()(const Box& box, double* values) const;

  // From 0 in the fluid to 1 well within a body.
  std::vector<double> solid_shares(const Box& box) const;

  // The target's cells in and around each opening, which is counted from 0.
  std::map<Index3, int> opening_cells(const Box& box) const;

 private:
  Box stored_around(const Box& box) const;
  std::vector<double> read(const char* name, int components, const Box& stored) const;
  // Calls visit(offset in `stored`, weight) for the cells around one of the target's.
  template <class Visit>
  void visit_corners(const Box& stored, const Index3& cell, const Visit& visit) const;

  io::Path path_;
  Grid target_;
  Grid grid_;
};

}  // namespace kernos::cases
