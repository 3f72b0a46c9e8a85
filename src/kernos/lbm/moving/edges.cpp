#include "kernos/lbm/moving/edges.hpp"

namespace kernos::lbm {
namespace {

struct EdgeFinder {
  const geometry::Shape& solid;
  const Grid& grid;
  double inset;

  // Whether the surface is within a cell of that place, along the normal.
  bool goes_on_at(const Vector3& place, const Vector3& normal) const {
    const Vector3 reach = times(normal, grid.spacing[0]);
    if (const geometry::Mesh* const mesh = solid.mesh())
      return mesh->first_hit(plus(place, reach), minus(place, reach)) || mesh->encloses(place);
    return std::ranges::any_of(std::array{0.01, 0.3, 1.0}, [&](double depth) {
      return geometry::holds(solid, grid, minus(place, times(reach, depth)));
    });
  }

  // The share of a step along the surface that remains before an edge, if there is one.
  std::optional<double> edge_within(const WallPoint& point, const Vector3& step) const {
    const auto goes_on = [&](double share) {
      return goes_on_at(plus(point.at, times(step, share)), point.normal);
    };
    if (goes_on(1)) return std::nullopt;
    double share = 0;
    for (int halvings = 1; halvings <= 7; ++halvings) {
      if (const double further = share + std::ldexp(1, -halvings); goes_on(further))
        share = further;
    }
    return share;
  }

  // `step` leads to the next line along one axis.
  void add(const WallPoint& point, const Vector3& step, std::vector<WallPoint>& list) const {
    const auto add_at = [&](double share) {
      list.emplace_back(point).at = plus(point.at, times(step, share));
    };
    constexpr double far = 9, crowded = 0.25;
    const double margin = inset * grid.spacing[0] / norm(step);
    const double high = edge_within(point, step).value_or(far) - margin;
    const double low = margin - edge_within(point, times(step, -1)).value_or(far);
    if (high - low < crowded) return add_at((low + high) / 2);
    if (low > -1) add_at(low);
    if (low < -crowded && high > crowded) add_at(0);
    if (high < 1) add_at(high);
  }
};

}  // namespace

std::vector<WallPoint> with_edges(std::vector<WallPoint> points, const geometry::Shape& solid,
                                  const Grid& grid, double inset) {
  if (solid.is_medium() || std::holds_alternative<geometry::Sphere>(solid.form)) return points;
  const EdgeFinder finder{solid, grid, inset};
  const geometry::Block bounds = geometry::bounds_of(solid, grid);
  // One axis after the other, which finds the corners too.
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (spans(bounds, grid, axis)) continue;
    for (const WallPoint& point : std::exchange(points, {})) {
      const int line = axis_of(point.face);
      Vector3 step{};
      step[axis] = grid.spacing[0];
      step[line] -= grid.spacing[0] * point.normal[axis] / point.normal[line];
      line == axis ? points.push_back(point) : finder.add(point, step, points);
    }
  }
  return points;
}

}  // namespace kernos::lbm
