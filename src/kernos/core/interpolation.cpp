#include "kernos/core/interpolation.hpp"

#include <cmath>

namespace kernos {
namespace {

Span span_of(const Grid& grid, const Vector3& point, int axis, Profile profile) {
  double position = std::clamp((point[axis] - grid.origin[axis]) / grid.spacing[axis], 0.0,
                               static_cast<double>(grid.cells[axis])) -
                    0.5;
  // A point typed on a cell's centre, or on a kink, must not slip off it through rounding.
  const double marks_per_cell = profile == Profile::smooth ? 1 : 2;
  const double mark = std::round(position * marks_per_cell) / marks_per_cell;
  if (std::abs(position - mark) < 1e-9) position = mark;
  return {static_cast<std::int64_t>(std::floor(position)), position - std::floor(position)};
}

std::optional<double> linear_along(const Grid& grid, int axis, const Span& span,
                                   const Interpolation::Line<double>& line,
                                   const EdgeValues& edges) {
  double fraction = span.fraction;
  if (fraction == 0) return line[1];
  if (line[1] && line[2]) return std::lerp(*line[1], *line[2], fraction);
  if (!line[1] && !line[2]) return std::nullopt;

  // The cells end half-way between the two. The fraction then counts from the last one.
  const bool ends_high = line[1].has_value();
  if (!ends_high) fraction = 1 - fraction;
  const double last = line[ends_high ? 1 : 2].value_or(0);
  const std::int64_t missing = span.first + (ends_high ? 1 : 0);
  std::optional<double> edge = edges.on_bodies;
  if (!grid.periodic[axis] && (missing < 0 || missing >= grid.cells[axis])) {
    const std::optional<FaceValue>& face = edges.faces[2 * axis + (ends_high ? 1 : 0)];
    edge = face ? std::optional(face->from_cell * last + face->offset) : std::nullopt;
  }
  if (edge) return std::lerp(last, *edge, std::min(2 * fraction, 1.0));
  return last + fraction * (last - line[ends_high ? 0 : 3].value_or(last));
}

}  // namespace

Interpolation::Interpolation(const Grid& grid, const Vector3& point, Profile profile)
    : grid_(grid), point_(point) {
  const int reach = profile == Profile::smooth ? 2 : 1;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    spans_[axis] = span_of(grid, point, axis, profile);
    block_.low[axis] = spans_[axis].first + 1 - reach;
    block_.high[axis] = spans_[axis].first + 1 + reach;
  }
  visit_cells(block_, [&](const Index3& cell) {
    if (grid.domain().contains(grid.wrapped(cell))) cells_.push_back(grid.wrapped(cell));
  });
}

void Interpolation::narrow(const std::vector<bool>& is_fluid) {
  Box inner = block_;
  for (int axis = 0; axis < grid_.dimensions; ++axis)
    inner.high[axis] = (inner.low[axis] = spans_[axis].first) + 2;
  std::vector<Index3> kept;
  std::size_t k = 0;
  visit_cells(block_, [&](const Index3& cell) {
    if (grid_.domain().contains(grid_.wrapped(cell)) && is_fluid[k++] && inner.contains(cell))
      kept.push_back(cells_[k - 1]);
  });
  if (std::ssize(kept) < inner.size()) return;
  block_ = inner;
  cells_ = kept;
}

Vector3 Interpolation::point_on(int face) const {
  Vector3 point = point_;
  point[axis_of(face)] = grid_.face_position(face);
  return point;
}

std::optional<double> Interpolation::operator()(std::span<const std::optional<double>> values,
                                                const EdgeValues& edges) const {
  return reduce(values, [&](int axis, const Span& span, const Line<double>& line) {
    return linear_along(grid_, axis, span, line, edges);
  });
}

ProbeSet::ProbeSet(const Grid& grid, const std::vector<Vector3>& positions, Profile profile) {
  for (const Vector3& position : positions) {
    const Interpolation& point = points.emplace_back(grid, position, profile);
    cells.insert(cells.end(), point.cells().begin(), point.cells().end());
  }
}

}  // namespace kernos
