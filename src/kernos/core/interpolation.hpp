// The value of a cell-centred field at any point of the domain, up to its faces and bodies.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernos/core/grid.hpp"

namespace kernos {

// The value on a face is `from_cell` times the value in the cell beside it, plus `offset`.
struct FaceValue {
  double from_cell = 0;
  double offset = 0;
};

// What is known where the cells end. Where nothing is, the field is continued linearly.
struct EdgeValues {
  std::array<std::optional<FaceValue>, face_count> faces;
  std::optional<double> on_bodies;
};

// Linear along each axis in turn, from the 4 x 4 x 4 cells around the point.
class Interpolation {
 public:
  Interpolation(const Grid& grid, const Vector3& point);

  const std::vector<Index3>& cells() const { return cells_; }

  const Vector3& point() const { return point_; }

  // The point moved onto a face, where a boundary condition is to be evaluated.
  Vector3 point_on(int face) const;

  // `values` follows cells(), and is empty in solid cells. The result is empty inside a body.
  std::optional<double> operator()(std::span<const std::optional<double>> values,
                                   const EdgeValues& edges) const;

 private:
  using Line = std::array<std::optional<double>, 4>;
  std::optional<double> along(int axis, Line line, const EdgeValues& edges) const;

  Grid grid_;
  Vector3 point_;
  Box block_;
  Vector3 fraction_{};  // of the way from the block's second cell to its third
  std::vector<Index3> cells_;
};

// Several points, with all their cells in one list so that one transfer fetches them.
struct ProbeSet {
  std::vector<Interpolation> points;
  std::vector<Index3> cells;

  ProbeSet(const Grid& grid, const std::vector<Vector3>& positions);
};

}  // namespace kernos
