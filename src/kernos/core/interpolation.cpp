#include "kernos/core/interpolation.hpp"

#include <cmath>

namespace kernos {

Interpolation::Interpolation(const Grid& grid, const Vector3& point) : grid_(grid), point_(point) {
  for (int axis = 0; axis < 3; ++axis) {
    double position = 0;
    if (axis < grid.dimensions) {
      position = std::clamp((point[axis] - grid.origin[axis]) / grid.spacing[axis], 0.0,
                            static_cast<double>(grid.cells[axis])) -
                 0.5;
    }
    // A point typed on a cell's centre should not feel its neighbours through rounding.
    if (std::abs(position - std::round(position)) < 1e-9) position = std::round(position);
    fraction_[axis] = position - std::floor(position);
    block_.low[axis] = static_cast<std::int64_t>(std::floor(position)) - 1;
    block_.high[axis] = block_.low[axis] + 4;
  }
  visit_cells(block_, [&](const Index3& cell) {
    if (grid.domain().contains(grid.wrapped(cell))) cells_.push_back(grid.wrapped(cell));
  });
}

Vector3 Interpolation::point_on(int face) const {
  Vector3 point = point_;
  point[axis_of(face)] = grid_.face_position(face);
  return point;
}

std::optional<double> Interpolation::operator()(std::span<const std::optional<double>> values,
                                                const EdgeValues& edges) const {
  std::vector<std::optional<double>> block;
  auto value = values.begin();
  visit_cells(block_, [&](const Index3& cell) {
    block.push_back(grid_.domain().contains(grid_.wrapped(cell)) ? *value++ : std::nullopt);
  });
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t line = 0; line < block.size() / 4; ++line) {
      const auto* first = &block[4 * line];
      block[line] = along(axis, {first[0], first[1], first[2], first[3]}, edges);
    }
    block.resize(block.size() / 4);
  }
  return block[0];
}

std::optional<double> Interpolation::along(int axis, Line line, const EdgeValues& edges) const {
  double fraction = fraction_[axis];
  if (fraction == 0) return line[1];
  if (line[1] && line[2]) return std::lerp(*line[1], *line[2], fraction);
  if (!line[1] && !line[2]) return std::nullopt;

  // The cells end half-way between the two. Mirror the line so that they end on the right.
  const bool ends_high = line[1].has_value();
  if (!ends_high) {
    std::reverse(line.begin(), line.end());
    fraction = 1 - fraction;
  }
  const double last = line[1].value_or(0);
  const std::int64_t missing = block_.low[axis] + (ends_high ? 2 : 1);
  std::optional<double> edge = edges.on_bodies;
  if (!grid_.periodic[axis] && (missing < 0 || missing >= grid_.cells[axis])) {
    const std::optional<FaceValue>& face = edges.faces[2 * axis + (ends_high ? 1 : 0)];
    edge = face ? std::optional(face->from_cell * last + face->offset) : std::nullopt;
  }
  if (edge) return std::lerp(last, *edge, std::min(2 * fraction, 1.0));
  return last + fraction * (last - line[0].value_or(last));
}

ProbeSet::ProbeSet(const Grid& grid, const std::vector<Vector3>& positions) {
  for (const Vector3& position : positions) {
    const Interpolation& point = points.emplace_back(grid, position);
    cells.insert(cells.end(), point.cells().begin(), point.cells().end());
  }
}

}  // namespace kernos
