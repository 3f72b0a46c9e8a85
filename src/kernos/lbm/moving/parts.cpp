#include "kernos/lbm/moving/parts.hpp"

#include <map>

#include "kernos/core/hash.hpp"
#include "kernos/lbm/moving/edges.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

Arm as_arm(const Vector3& v) {
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

Index3 rounded(const Vector3& v) {
  return {std::llround(v[0]), std::llround(v[1]), std::llround(v[2])};
}

// In cells. A plane of markers in a shear flow acts as a wall this far in front of it: half the
// mean distance of two cells under the kernel, and the lattice's own answer to a sharp force.
double smear_of(const Settings& settings) {
  const double odd = settings.collision == CollisionKind::cumulant ? 1 : odd_tau(settings);
  return std::max(0.262 + (3 - 8 * (settings.tau - 0.5) * (odd - 0.5)) / 24, 0.0);
}

// What bodies of one shape and size have in common. Arms are in cells.
struct Mould {
  Part part;
  std::vector<Marker> markers;
  std::vector<Facet> facets;
};

// Markers lie inside the surface by the smear. Those of a thin part's two sides stay apart, for a
// single layer would hold only the mean of both sides' flows, and let them roll around its edges.
Vector3 marker_at(const WallPoint& point, const geometry::Shape& solid, const Grid& grid,
                  double smear) {
  const auto at_depth = [&](double cells) {
    return minus(point.at, times(point.normal, cells * grid.spacing[0]));
  };
  constexpr double least_gap = 0.5;
  const double thick = 2 * smear + least_gap;
  int parts = 16;
  while (parts > 0 && !geometry::holds(solid, grid, at_depth(thick * parts / 16))) --parts;
  return at_depth((thick * parts / 16 - least_gap) / 2);
}

Mould mould_of(const geometry::Shape& shape, const Skin& skin, const Settings& settings) {
  const Grid& grid = settings.grid;
  const double cell = grid.spacing[0];
  const geometry::Shape solid = standing(shape);
  const Bulk bulk(solid, grid);
  const auto arm_to = [&](const Vector3& point) {
    return times(minus(point, bulk.centre), 1 / cell);
  };
  Mould mould{{.volume = bulk.volume / grid.cell_volume(), .home = bulk.centre}, {}, {}};
  for (int row = 0; row < 3; ++row)
    mould.part.inertia[row] = times(bulk.inertia[row], 1 / (grid.cell_volume() * cell * cell));
  std::vector<WallPoint> sites;
  for (const WallPoint& point : skin.points) {
    mould.facets.push_back({as_arm(arm_to(point.at)), as_arm(point.normal)});
    mould.part.reach = std::max(mould.part.reach, norm(arm_to(point.at)));
    // The lines that graze a surface would only crowd the markers.
    if (point.share() >= 0.999 * std::abs(point.normal[main_axis_of(point.normal)]))
      sites.push_back(point);
  }
  const double smear = smear_of(settings);
  for (const WallPoint& site : with_edges(std::move(sites), solid, grid, smear))
    mould.markers.push_back({as_arm(arm_to(marker_at(site, solid, grid, smear))), 0, false});
  // No more than on the surface, so that the cost stays that of the surface.
  const auto wanted = static_cast<std::size_t>(mould.part.volume / (grid.dimensions == 3 ? 6 : 1));
  const std::size_t inner = std::min({wanted, mould.markers.size(), bulk.points.size()}) / 8 * 8;
  for (const Vector3& point : std::span(bulk.points).first(inner))
    mould.markers.push_back({as_arm(arm_to(point)), 0, true});
  mould.part.inner_markers = static_cast<int>(inner);
  return mould;
}

// A free list's balls, or else the body's one shape.
std::vector<geometry::Shape> rigid_shapes_of(const Body& body) {
  const auto* const list = std::get_if<geometry::Shared<geometry::Packing>>(&body.shape.form);
  if (list == nullptr || !body.is_free()) return {standing(body.shape)};
  std::vector<geometry::Shape> balls;
  for (const geometry::Sphere& ball : (*list)->given()) balls.push_back({ball});
  return balls;
}

class PartMaker {
 public:
  PartMaker(const Settings& settings, MovingParts& all) : settings_(settings), all_(all) {}

  void add(int number, const geometry::Shape& shape) {
    const Body& body = settings_.bodies[number];
    const auto* const ball = std::get_if<geometry::Sphere>(&shape.form);
    const Mould mould = ball != nullptr ? mould_of_ball(ball->radius)
                                        : mould_of(shape, Skin(shape, grid_), settings_);
    Part part = mould.part;
    const Vector3 centre = ball != nullptr ? ball->centre : part.home;
    const Motion& motion = body.motion.value();
    part.body = number;
    part.density = motion.density.value_or(0) / settings_.density;
    part.home = in_cells(grid_, centre);
    part.axes = motion.axes;
    if (!part.is_free()) part.pivot = times(minus(body.pivot, centre), 1 / grid_.spacing[0]);
    part.is_ball = ball != nullptr;
    if (part.is_ball) part.reach = ball->radius / grid_.spacing[0];
    add_markers(part, mould.markers);
    if (settings_.has_free_bodies()) add_contacts(part, mould.facets);
    all_.parts.push_back(part);
    all_.shapes.push_back(shape);
  }

  void add_bodies_at_rest(const Obstacles& obstacles) {
    std::vector<Facet> facets;
    for (const WallPoint& point :
         find_wall_points(settings_, obstacles, std::vector(settings_.bodies.size(), true)))
      facets.push_back({as_arm(in_cells(grid_, point.at)), as_arm(point.normal)});
    add_patches(-1, ranks::gathered(facets));
  }

 private:
  int next_part() const { return static_cast<int>(all_.parts.size()); }

  const Mould& mould_of_ball(double radius) {
    if (radius != last_radius_)
      last_ball_ = mould_of({geometry::Sphere{{}, radius}}, skin_of_ball(radius, grid_), settings_);
    last_radius_ = radius;
    return last_ball_;
  }

  void add_markers(Part& part, const std::vector<Marker>& markers) {
    // One thread then adds up the chunks, so a large body has long ones.
    const int chunk = std::max(16, static_cast<int>(std::sqrt(markers.size())));
    const auto begin = static_cast<int>(all_.markers.size());
    for (const Marker& marker : markers)
      all_.markers.push_back({marker.arm, next_part(), marker.is_inside});
    const auto end = static_cast<int>(all_.markers.size());
    part.first_chunk = static_cast<int>(all_.chunks.size());
    for (int k = begin; k < end; k += chunk) all_.chunks.push_back({k, std::min(k + chunk, end)});
    part.end_chunk = static_cast<int>(all_.chunks.size());
    all_.most_cells +=
        static_cast<std::int64_t>(std::min(std::pow(3, grid_.dimensions) * (end - begin),
                                           std::pow(2 * part.reach + 5, grid_.dimensions)));
  }

  void add_contacts(Part& part, const std::vector<Facet>& facets) {
    if (part.is_ball) return all_.patches.push_back({next_part(), 0, 0, {}, part.reach});
    const auto first = static_cast<int>(all_.facets.size());
    add_patches(next_part(), facets);
    if (part.is_free() && !facets.empty()) add_voxels(part, first);
  }

  void add_patches(int part, const std::vector<Facet>& facets) {
    constexpr double side = 6;
    std::map<Index3, std::vector<Facet>> blocks;
    for (const Facet& facet : facets)
      blocks[rounded(times(as_vector(facet.at), 1 / side))].push_back(facet);
    for (const auto& [block, own] : blocks) {
      const auto begin = static_cast<int>(all_.facets.size());
      all_.facets.insert(all_.facets.end(), own.begin(), own.end());
      all_.patches.push_back(
          {part, begin, static_cast<int>(all_.facets.size()), times(as_vector(block), side), side});
    }
  }

  void add_voxels(Part& part, int first_facet) {
    const Index3 near{2, 2, grid_.dimensions == 3 ? 2 : 0};
    const auto around = [&](int facet) {
      const Index3 own = rounded(as_vector(all_.facets[facet].at));
      return Box{shifted(own, negated(near)), shifted(shifted(own, near), {1, 1, 1})};
    };
    const auto end = static_cast<int>(all_.facets.size());
    for (int facet = first_facet; facet < end; ++facet) {
      for (int axis = 0; axis < 3; ++axis) {
        part.voxels.low[axis] = std::min(part.voxels.low[axis], around(facet).low[axis]);
        part.voxels.high[axis] = std::max(part.voxels.high[axis], around(facet).high[axis]);
      }
    }
    part.first_voxel = std::ssize(all_.nearest_facets);
    all_.nearest_facets.resize(part.first_voxel + part.voxels.size(), -1);
    for (int facet = first_facet; facet < end; ++facet) {
      visit_cells(around(facet), [&](const Index3& voxel) {
        const auto distance = [&](int to) {
          return norm(minus(as_vector(all_.facets[to].at), as_vector(voxel)));
        };
        int& nearest = all_.nearest_facets[part.first_voxel + part.voxels.offset_of(voxel)];
        if (nearest < 0 || distance(facet) < distance(nearest)) nearest = facet;
      });
    }
  }

  const Settings& settings_;
  const Grid& grid_ = settings_.grid;
  MovingParts& all_;
  double last_radius_ = 0;
  Mould last_ball_;
};

}  // namespace

MovingParts::MovingParts(const Settings& settings, const Obstacles& obstacles) {
  PartMaker maker(settings, *this);
  for (int number = 0; number < std::ssize(settings.bodies); ++number) {
    if (!settings.bodies[number].motion) continue;
    for (const geometry::Shape& shape : rigid_shapes_of(settings.bodies[number]))
      maker.add(number, shape);
  }
  if (settings.has_free_bodies()) maker.add_bodies_at_rest(obstacles);
  most_cells = std::min(most_cells, settings.grid.owned.size());
}

std::int64_t MovingParts::surface_markers(int body) const {
  return std::ranges::count_if(
      markers, [&](const Marker& own) { return !own.is_inside && parts[own.part].body == body; });
}

// Rounded, as another machine's last digits may differ.
std::uint64_t MovingParts::fingerprint() const {
  std::uint64_t sum = markers.size();
  for (const Part& part : parts) {
    for (const double value : {part.home[0], part.home[1], part.home[2], part.reach})
      sum = random_bits(sum, std::llround(100 * value + 0.123));
  }
  return sum;
}

std::int64_t MovingParts::device_bytes(const Grid& grid) const {
  return 4 * grid.owned.size() + 68 * most_cells + 96 * std::ssize(markers) +
         1000 * std::ssize(parts) + 26 * std::ssize(facets) + 4 * std::ssize(nearest_facets);
}

}  // namespace kernos::lbm
