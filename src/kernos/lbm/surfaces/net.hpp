// The walls as a net of quadrilaterals, one for each wall point (Gibson's surface nets). It is as
// fine as the grid, whatever a mesh's own triangles are like, and has only what the fluid wets.
#pragma once

#include "kernos/lbm/surfaces/gauge.hpp"

namespace kernos::lbm {

// The same on all ranks, however they share the grid.
class SurfaceNet {
 public:
  struct Corner {
    Vector3 at{};
    double area = 0;
    int body = 0;
  };

  SurfaceNet(const Grid& grid, const std::vector<WallPoint>& own);

  const std::vector<WallPoint>& points() const { return points_; }
  const std::vector<Corner>& corners() const { return corners_; }
  // Four for each point, counter-clockwise as the fluid sees them.
  const std::vector<std::int64_t>& quads() const { return quads_; }

  // From the values at each rank's own points to those at all, and back.
  std::vector<WallValues> gathered(std::vector<WallValues> own) const;
  std::vector<WallValues> own_part(const std::vector<WallValues>& all) const;

  // The mean of the points around each.
  std::vector<WallValues> at_corners(const std::vector<WallValues>& at_points) const;

 private:
  void join_corners(const Grid& grid);
  double weight_of(std::size_t point) const;

  double face_area_;
  std::size_t first_own_ = 0, own_count_;
  std::vector<std::size_t> places_;  // of the points, as the ranks list them one after another
  std::vector<WallPoint> points_;
  std::vector<Corner> corners_;
  std::vector<std::int64_t> quads_;
};

}  // namespace kernos::lbm
