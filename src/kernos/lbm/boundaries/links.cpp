#include "kernos/lbm/boundaries/links.hpp"

#include "kernos/lbm/units.hpp"
#include "kernos/ranks/host_threads.hpp"

namespace kernos::lbm {
namespace {

class LinkFinder {
 public:
  LinkFinder(const Settings& settings, const geometry::Labels& labels)
      : settings_(settings), labels_(labels), groups_(labels.body_count() * directions_.size()) {}

  void add_links_in(const Box& slab) {
    visit_rows(slab, [&](Index3 cell, std::int64_t length) {
      const std::uint8_t* const row = &labels_.values()[labels_.box().offset_of(cell)];
      for (std::int64_t x = 0; x < length; ++x, ++cell[0]) {
        if (row[x] != 0 && !is_buried(cell, row + x)) add_links_into(cell, row[x]);
      }
    });
  }

  // By body, then direction.
  std::vector<Links>& groups() { return groups_; }

 private:
  // Spares most cells of a body the search.
  bool is_buried(const Index3& cell, const std::uint8_t* label) const {
    const Box& box = labels_.box();
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (cell[axis] == box.low[axis] || cell[axis] == box.high[axis] - 1) return false;
    }
    const std::int64_t row = box.extent(0);
    const std::int64_t plane = row * box.extent(1);
    return std::ranges::all_of(directions_, [&](const Direction& c) {
      return label[c[0] + c[1] * row + c[2] * plane] != 0;
    });
  }

  void add_links_into(const Index3& solid, int label) {
    for (std::size_t i = 1; i < directions_.size(); ++i) {
      Index3 fluid = step_back(solid, directions_[i]);
      Direction leaving = directions_[i];
      if (!labels_.box().contains(fluid) && !reflect(fluid, leaving)) continue;
      if (!grid_.owned.contains(fluid) || labels_(fluid) != 0) continue;
      add(groups_[(label - 1) * directions_.size() + i], fluid, solid, directions_[i], leaving);
    }
  }

  Index3 step_back(Index3 cell, const Direction& c) const {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] -= c[axis];
      if (!grid_.periodic[axis] || grid_.has_ghosts(2 * axis)) continue;
      if (cell[axis] < 0) cell[axis] += grid_.cells[axis];
      if (cell[axis] == grid_.cells[axis]) cell[axis] = 0;
    }
    return cell;
  }

  // Brings a cell from beyond slip faces back to its mirror image.
  bool reflect(Index3& cell, Direction& c) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.periodic[axis] || (cell[axis] >= 0 && cell[axis] < grid_.cells[axis])) continue;
      if (settings_.faces[2 * axis + (cell[axis] < 0 ? 0 : 1)].kind != FaceKind::slip) return false;
      cell[axis] += c[axis];
      c[axis] = -c[axis];
    }
    return true;
  }

  // As between spheres that touch. What interpolation leaks would pile up there without end.
  bool is_enclosed(const Index3& fluid) const {
    return std::ranges::none_of(directions_.subspan(1), [&](const Direction& c) {
      const Index3 other = step_back(fluid, c);
      return labels_.box().contains(other) && labels_(other) == 0;
    });
  }

  // The first wall on the way, of any body.
  double wall_between(const Vector3& from, const Vector3& to, const Body& reached) const {
    double fraction = geometry::wall_fraction(reached.shape, grid_, from, to).value_or(0.5);
    for (const Body& other : settings_.bodies) {
      if (&other == &reached) continue;
      fraction =
          std::min(fraction, geometry::wall_fraction(other.shape, grid_, from, to).value_or(1));
    }
    return fraction;
  }

  void add(Links& group, const Index3& fluid, const Index3& solid, const Direction& c,
           const Direction& leaving) const {
    const Body& body = settings_.bodies[labels_(solid) - 1];
    const Vector3 velocity{1.0 * c[0], 1.0 * c[1], 1.0 * c[2]};
    const Vector3 to = grid_.centre(grid_.wrapped(solid));
    const Vector3 from = minus(to, times(velocity, grid_.spacing[0]));
    const Index3 behind = step_back(fluid, c);
    const bool can_interpolate =
        settings_.curved_walls && leaving == c && labels_.box().contains(behind);
    double fraction = can_interpolate ? wall_between(from, to, body) : 0.5;
    // A near wall is interpolated from the fluid behind, which a narrow gap lacks.
    const bool is_narrow =
        can_interpolate && labels_(behind) != 0 && (fraction < 0.5 || is_enclosed(fluid));
    if (is_narrow || std::abs(fraction - 0.5) < 1e-7) fraction = 0.5;

    const auto offset_of = [&](const Index3& cell) {
      return static_cast<std::uint32_t>(layout_.offset_of(cell));
    };
    group.list.push_back({offset_of(fluid),
                          offset_of(solid),
                          offset_of(can_interpolate ? behind : fluid),
                          static_cast<float>(fraction),
                          static_cast<std::uint8_t>(index_of(directions_, leaving)),
                          {static_cast<std::int8_t>(c[0]), static_cast<std::int8_t>(c[1]),
                           static_cast<std::int8_t>(c[2])},
                          leaving != c});
    if (!any_moves_) return;
    group.wall_momentum.push_back(6 * weight_of(settings_.lattice, c) *
                                  dot(velocity, body.velocity_at(between(from, to, fraction))) /
                                  units_.velocity);
  }

  const Settings& settings_;
  const geometry::Labels& labels_;
  const Grid& grid_ = settings_.grid;
  Units units_{settings_};
  Layout layout_{grid_, bytes_of(settings_.precision)};
  std::span<const Direction> directions_ = directions_of(settings_.lattice);
  bool any_moves_ = std::ranges::any_of(settings_.bodies, &Body::moves);
  std::vector<Links> groups_;
};

}  // namespace

Links find_links(const Settings& settings, const geometry::Labels& labels) {
  constexpr std::int64_t most_slabs = 128;
  std::vector<Box> slabs;
  visit_slabs(labels.body_count() > 0 ? labels.box() : Box{},
              std::max<std::int64_t>(labels.box().size() / most_slabs, 1 << 16),
              [&](const Box& slab) { slabs.push_back(slab); });
  std::vector<LinkFinder> finders(slabs.size(), {settings, labels});
  in_parallel(std::ssize(slabs), [&](std::int64_t k) { finders[k].add_links_in(slabs[k]); });

  Links links;
  std::size_t count = 0;
  for (LinkFinder& finder : finders) {
    for (const Links& group : finder.groups()) count += group.list.size();
  }
  links.list.reserve(count);
  const std::size_t directions = directions_of(settings.lattice).size();
  for (std::size_t k = 0; k < labels.body_count() * directions; ++k) {
    if (k % directions == 0) links.body_start.push_back(std::ssize(links.list));
    for (LinkFinder& finder : finders) {
      const Links group = std::move(finder.groups()[k]);
      links.list.insert(links.list.end(), group.list.begin(), group.list.end());
      links.wall_momentum.insert(links.wall_momentum.end(), group.wall_momentum.begin(),
                                 group.wall_momentum.end());
    }
  }
  links.body_start.push_back(std::ssize(links.list));
  return links;
}

}  // namespace kernos::lbm
