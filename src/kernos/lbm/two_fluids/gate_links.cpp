#include "kernos/lbm/two_fluids/gate_links.hpp"

#include <map>

#include "kernos/lbm/boundaries/cuts.hpp"

namespace kernos::two_fluids {
namespace {

using Kind = GateLink::Kind;

Kind kind_of(const lbm::Face& face) {
  if (face.kind == lbm::FaceKind::wall) return face.is_still_wall() ? Kind::wall : Kind::sliding;
  if (face.kind == lbm::FaceKind::slip) return Kind::slip;
  return face.kind == lbm::FaceKind::pressure ? Kind::pressure : Kind::velocity;
}

Kind kind_of(const lbm::Opening& opening) {
  if (opening.sets_pressure()) return Kind::pressure;
  return opening.kind == lbm::OpeningKind::velocity ? Kind::velocity : Kind::flow_rate;
}

class GateFinder {
 public:
  GateFinder(const lbm::Settings& settings, const lbm::Obstacles& obstacles)
      : settings_(settings), labels_(obstacles.labels) {
    add_cuts(obstacles.links);
    for (int face = 0; face < face_count; ++face) {
      if (!settings.is_driven(face)) continue;
      visit_cells(grid_.cells_on(face), [&](const Index3& cell) {
        for (std::size_t i = 1; i < directions_.size() && labels_(cell) == 0; ++i)
          add_on_face(face, cell, i);
      });
    }
  }

  std::vector<std::pair<GateLink, GatePoint>> found;
  std::map<std::uint32_t, CutCell> cuts;

 private:
  std::uint32_t offset_of(const Index3& cell) const {
    return static_cast<std::uint32_t>(layout_.offset_of(cell));
  }

  CutCell& cut_at(std::uint32_t offset) {
    return cuts.try_emplace(offset, CutCell{layout_.cell_at(offset)}).first->second;
  }

  bool is_cut(const Index3& cell, std::size_t direction) const {
    const auto cut = cuts.find(offset_of(cell));
    return cut != cuts.end() && ((cut->second.thin | cut->second.opening) >> direction & 1U) != 0;
  }

  void add_cuts(const lbm::Links& links) {
    for (int body = 0; body + 1 < std::ssize(links.thin_start); ++body) {
      for (std::int64_t k = links.thin_start[body]; k < links.thin_start[body + 1]; ++k) {
        CutCell& cut = cut_at(links.list[k].fluid);
        cut.thin |= 1U << links.list[k].direction;
        if (body < std::ssize(settings_.bodies)) cut.body = body;
      }
    }
    for (std::size_t k = 0; k < links.at_openings.size(); ++k) {
      const lbm::Link& link = links.list[links.thin_start.back() + k];
      const lbm::OpeningLink& place = links.at_openings[k];
      cut_at(link.fluid).opening |= 1U << link.direction;
      found.push_back({{link.fluid, link.fluid, link.velocity, 0,
                        kind_of(settings_.openings[place.opening]), face_count + place.opening},
                       {place.at, place.speed * dot(place.normal, as_vector(link.velocity))}});
    }
  }

  void add_on_face(int face, const Index3& cell, std::size_t direction) {
    const lbm::Direction& c = directions_[direction];
    lbm::Direction along = c;  // what remains of it beside the faces
    std::pair<Kind, int> highest{Kind::slip, -1};
    unsigned mirrored = 0;
    for (int other = 0; other < face_count; ++other) {
      if ((lbm::faces_crossed(c) & bit_of(other)) == 0 || !settings_.is_boundary(other) ||
          !grid_.cells_on(other).contains(cell))
        continue;
      const Kind kind = kind_of(settings_.faces[other]);
      highest = std::max(highest, {kind, other});
      along[axis_of(other)] = 0;
      if (kind == Kind::slip) mirrored |= 1U << axis_of(other);
    }
    const auto [kind, gate] = highest;
    if (gate != face || is_cut(cell, direction)) return;
    const Index3 source = lbm::neighbour_of(grid_, cell, along);
    Vector3 at = plus(grid_.centre(cell), times(as_vector(c), grid_.spacing[0] / 2));
    if (kind <= Kind::pressure) {
      if (labels_(source) != 0 || is_cut(cell, lbm::index_of(directions_, along))) return;
      at = grid_.centre(grid_.wrapped(source));
    }
    at[axis_of(face)] = grid_.face_position(face);
    const std::array small{static_cast<std::int8_t>(c[0]), static_cast<std::int8_t>(c[1]),
                           static_cast<std::int8_t>(c[2])};
    found.push_back({{offset_of(cell), offset_of(kind <= Kind::pressure ? source : cell), small,
                      static_cast<std::uint8_t>(mirrored), kind, gate},
                     {grid_.clamped(at), 0}});
  }

  const lbm::Settings& settings_;
  const geometry::Labels& labels_;
  const Grid& grid_ = settings_.grid;
  Layout layout_{grid_, bytes_of(settings_.precision)};
  std::span<const lbm::Direction> directions_ = directions_of(settings_.lattice);
};

}  // namespace

GateLinks::GateLinks(const lbm::Settings& settings, const lbm::Obstacles& obstacles) {
  GateFinder finder(settings, obstacles);
  std::ranges::sort(finder.found, {}, [](const auto& entry) {
    return std::pair(entry.first.fluid, entry.first.direction);
  });
  for (const auto& [link, point] : finder.found) {
    if (links.empty() || links.back().fluid != link.fluid)
      starts.push_back(static_cast<std::uint32_t>(links.size()));
    links.push_back(link);
    points.push_back(point);
  }
  starts.push_back(static_cast<std::uint32_t>(links.size()));
  for (const auto& [offset, cut] : finder.cuts) cut_cells.push_back(cut);
}

}  // namespace kernos::two_fluids
