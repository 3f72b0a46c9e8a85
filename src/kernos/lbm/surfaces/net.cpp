#include "kernos/lbm/surfaces/net.hpp"

#include <numeric>
#include <utility>

#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

// Of the face that the point's link passes through, in the numbers of the grid's corners.
Index3 corner_of(const WallPoint& point, int k) {
  const int axis = axis_of(point.face);
  const int turn = is_high(point.face) ? 3 - k : k;
  Index3 corner = step_along(point.cell, axis, is_high(point.face) ? 1 : 0);
  corner[(axis + 1) % 3] += turn == 1 || turn == 2 ? 1 : 0;
  corner[(axis + 2) % 3] += turn / 2;
  return corner;
}

}  // namespace

SurfaceNet::SurfaceNet(const Grid& grid, const std::vector<WallPoint>& own)
    : face_area_(grid.cell_volume() / grid.spacing[0]), own_count_(own.size()) {
  const std::vector<std::size_t> counts = ranks::gathered(std::vector{own.size()});
  first_own_ = std::accumulate(counts.begin(), counts.begin() + ranks::index(), first_own_);
  const std::vector<WallPoint> all = ranks::gathered(own);
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  order.reserve(all.size());
  for (const WallPoint& point : all)
    order.emplace_back(face_count * grid.domain().offset_of(point.cell) + point.face, order.size());
  std::ranges::sort(order);
  places_.resize(all.size());
  points_.reserve(all.size());
  for (const auto& [key, listed] : order) {
    places_[listed] = points_.size();
    points_.push_back(all[listed]);
  }
  join_corners(grid);
}

// Never quite 0, so that every corner has a mean.
double SurfaceNet::weight_of(std::size_t point) const {
  return (points_[point].share() + 1e-9) * face_area_ / 4;
}

void SurfaceNet::join_corners(const Grid& grid) {
  // Bodies, and the two sides of a thin wall, each have corners of their own.
  const Box lattice{{}, shifted(grid.cells, {1, 1, 1})};
  std::vector<std::pair<std::int64_t, std::size_t>> uses;
  uses.reserve(4 * points_.size());
  for (std::size_t k = 0; k < 4 * points_.size(); ++k) {
    const WallPoint& point = points_[k / 4];
    uses.emplace_back((3 * point.body + point.side) * lattice.size() +
                          lattice.offset_of(corner_of(point, static_cast<int>(k % 4))),
                      k);
  }
  std::ranges::sort(uses);
  quads_.resize(uses.size());
  std::int64_t last_key = -1;
  for (const auto& [key, k] : uses) {
    const WallPoint& point = points_[k / 4];
    if (std::exchange(last_key, key) != key) corners_.push_back({.body = point.body});
    quads_[k] = std::ssize(corners_) - 1;
    // The grid's corner drops onto the wall. The sides of a thin one part a little, to be seen.
    const Vector3 node =
        minus(grid.centre(corner_of(point, static_cast<int>(k % 4))), times(grid.spacing, 0.5));
    const double height =
        dot(minus(node, point.at), point.normal) - (point.side != 0 ? 0.02 * grid.spacing[0] : 0);
    Corner& corner = corners_.back();
    corner.area += weight_of(k / 4);
    corner.at = between(corner.at, minus(node, times(point.normal, height)),
                        weight_of(k / 4) / corner.area);
  }
}

std::vector<WallValues> SurfaceNet::gathered(std::vector<WallValues> own) const {
  const std::vector<WallValues> listed = ranks::gathered(std::move(own));
  std::vector<WallValues> all(listed.size());
  for (std::size_t k = 0; k < listed.size(); ++k) all[places_[k]] = listed[k];
  return all;
}

std::vector<WallValues> SurfaceNet::own_part(const std::vector<WallValues>& all) const {
  std::vector<WallValues> own(own_count_);
  for (std::size_t k = 0; k < own_count_; ++k) own[k] = all[places_[first_own_ + k]];
  return own;
}

std::vector<WallValues> SurfaceNet::at_corners(const std::vector<WallValues>& at_points) const {
  std::vector<WallValues> values(corners_.size());
  for (std::size_t k = 0; k < quads_.size(); ++k)
    values[quads_[k]].add(at_points[k / 4], weight_of(k / 4) / corners_[quads_[k]].area);
  return values;
}

}  // namespace kernos::lbm
