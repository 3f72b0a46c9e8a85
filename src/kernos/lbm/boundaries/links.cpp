#include "kernos/lbm/boundaries/links.hpp"

#include <unordered_map>

#include "kernos/lbm/boundaries/cuts.hpp"
#include "kernos/lbm/units.hpp"
#include "kernos/ranks/host_threads.hpp"

namespace kernos::lbm {
namespace {

// The directions in which a cell's links are cut, as bits, by its place among the labels.
using CutBits = std::unordered_map<std::int64_t, std::uint32_t>;

class LinkFinder {
 public:
  LinkFinder(const Settings& settings, const geometry::Labels& labels, const CutBits& cut,
             LinksFor use)
      : settings_(settings),
        labels_(labels),
        cut_(cut),
        use_(use),
        groups_(labels.body_count() * directions_.size()) {}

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

  void add_thin(Links& links, const Cut& cut) const {
    const Direction& c = directions_[cut.direction];
    Link link = link_of(cut.cell, neighbour_of(grid_, cut.cell, c), c, c);
    link.end = Link::End::fluid;
    const Vector3 from = grid_.centre(cut.cell);
    append(links, link, cut.cell, cut.wall, from, plus(from, times(as_vector(c), grid_.spacing[0])),
           cut.owner < std::ssize(settings_.bodies) ? settings_.bodies[cut.owner] : Body{});
  }

  Link opening_link(const Cut& cut) const {
    const Direction& c = directions_[cut.direction];
    const Index3 next = neighbour_of(grid_, cut.cell, c);
    const bool is_inside = labels_.box().contains(next);
    Link link = link_of(cut.cell, is_inside ? next : cut.cell, c, c);
    if (!is_inside || labels_(next) == 0) link.end = is_inside ? Link::End::fluid : Link::End::face;
    return link;
  }

 private:
  bool is_cut(const Index3& cell, int direction) const {
    if (cut_.empty()) return false;
    const auto found = cut_.find(labels_.box().offset_of(cell));
    return found != cut_.end() && (found->second >> direction & 1U) != 0;
  }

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
      Index3 fluid = neighbour_of(grid_, solid, directions_[i], -1);
      Direction leaving = directions_[i];
      if (!labels_.box().contains(fluid) && !reflect(fluid, leaving)) continue;
      if (!grid_.owned.contains(fluid) || labels_(fluid) != 0) continue;
      if (leaving == directions_[i] && is_cut(fluid, static_cast<int>(i))) continue;
      add(groups_[(label - 1) * directions_.size() + i], fluid, solid, directions_[i], leaving);
    }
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
      const Index3 other = neighbour_of(grid_, fluid, c);
      return labels_.box().contains(other) && labels_(other) == 0 &&
             !is_cut(fluid, index_of(directions_, c));
    });
  }

  // The first wall on the way, of any body. A staircase needs only a mesh's part.
  geometry::Wall wall_between(const Vector3& from, const Vector3& to, const Body& reached) const {
    geometry::Wall wall;
    if (const geometry::Mesh* const mesh = reached.shape.mesh()) {
      wall = mesh->first_wall(from, to).value_or(wall);
    } else if (settings_.curved_walls) {
      wall.fraction = geometry::wall_fraction(reached.shape, grid_, from, to).value_or(0.5);
    }
    for (const Body& other : settings_.bodies) {
      if (&other == &reached || !settings_.curved_walls) continue;
      wall.fraction = std::min(wall.fraction,
                               geometry::wall_fraction(other.shape, grid_, from, to).value_or(1));
    }
    return wall;
  }

  std::uint32_t offset_of(const Index3& cell) const {
    return static_cast<std::uint32_t>(layout_.offset_of(cell));
  }

  // With its wall half-way.
  Link link_of(const Index3& fluid, const Index3& end, const Direction& c,
               const Direction& leaving) const {
    return {offset_of(fluid),
            offset_of(end),
            offset_of(fluid),
            0.5F,
            static_cast<std::uint8_t>(index_of(directions_, leaving)),
            {static_cast<std::int8_t>(c[0]), static_cast<std::int8_t>(c[1]),
             static_cast<std::int8_t>(c[2])},
            leaving != c};
  }

  void add(Links& group, const Index3& fluid, const Index3& solid, const Direction& c,
           const Direction& leaving) const {
    const Body& body = settings_.bodies[labels_(solid) - 1];
    const Vector3 to = grid_.centre(grid_.wrapped(solid));
    const Vector3 from = minus(to, times(as_vector(c), grid_.spacing[0]));
    append(group, link_of(fluid, solid, c, leaving), fluid, wall_between(from, to, body), from, to,
           body);
  }

  // Moves the link's wall to its place, where the cells around allow that.
  void append(Links& group, Link link, const Index3& fluid, const geometry::Wall& wall,
              const Vector3& from, const Vector3& to, const Body& body) const {
    const Direction c{link.velocity[0], link.velocity[1], link.velocity[2]};
    const Index3 behind = neighbour_of(grid_, fluid, c, -1);
    double fraction = 0.5;
    if (settings_.curved_walls && use_ == LinksFor::creeping_flow) {
      fraction = wall.fraction;
    } else if (settings_.curved_walls && !link.via_mirror && labels_.box().contains(behind)) {
      link.behind = offset_of(behind);
      // A near wall is interpolated from the fluid behind, which a narrow gap lacks.
      const bool is_narrow = (labels_(behind) != 0 || is_cut(fluid, opposite(link.direction))) &&
                             (wall.fraction < 0.5 || is_enclosed(fluid));
      if (!is_narrow && std::abs(wall.fraction - 0.5) >= 1e-7) fraction = wall.fraction;
    }
    link.fraction = static_cast<float>(fraction);
    link.part = static_cast<std::uint16_t>(wall.part);
    group.list.push_back(link);
    if (!any_moves_) return;
    group.wall_momentum.push_back(6 * weight_of(settings_.lattice, c) *
                                  dot(as_vector(c), body.velocity_at(between(from, to, fraction))) /
                                  units_.velocity);
  }

  const Settings& settings_;
  const geometry::Labels& labels_;
  const CutBits& cut_;
  LinksFor use_;
  const Grid& grid_ = settings_.grid;
  Units units_{settings_};
  Layout layout_{grid_, bytes_of(settings_.precision)};
  std::span<const Direction> directions_ = directions_of(settings_.lattice);
  bool any_moves_ = std::ranges::any_of(
      settings_.bodies, [](const Body& body) { return body.moves() && !body.motion; });
  std::vector<Links> groups_;
};

Links links_into_bodies(const LinkFinder& model, const Settings& settings,
                        const geometry::Labels& labels, LinksFor use) {
  const auto is_listed = [&](const Body& body) {
    return use == LinksFor::steps || (settings.curved_walls && !body.shape.is_image());
  };
  constexpr std::int64_t most_slabs = 128;
  std::vector<Box> slabs;
  visit_slabs(std::ranges::any_of(settings.bodies, is_listed) ? labels.box() : Box{},
              std::max<std::int64_t>(labels.box().size() / most_slabs, 1 << 16),
              [&](const Box& slab) { slabs.push_back(slab); });
  std::vector<LinkFinder> finders(slabs.size(), model);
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

// Sorts the cuts as the list wants them, and returns where each owner's will begin in it.
std::vector<std::int64_t> group(std::vector<Cut>& cuts, std::size_t owners, std::int64_t first) {
  std::ranges::stable_sort(cuts, {},
                           [](const Cut& cut) { return std::pair(cut.owner, cut.direction); });
  std::vector<std::int64_t> starts;
  for (int owner = 0; owner <= static_cast<int>(owners); ++owner)
    starts.push_back(first +
                     (std::ranges::lower_bound(cuts, owner, {}, &Cut::owner) - cuts.begin()));
  return starts;
}

}  // namespace

Links find_links(const Settings& settings, const geometry::Labels& labels, LinksFor use) {
  std::vector<Cut> thin = find_thin_cuts(settings, labels);
  std::vector<Cut> open = find_opening_cuts(settings, labels, thin);
  CutBits bits;
  for (const std::vector<Cut>* cuts : {&thin, &open}) {
    for (const Cut& cut : *cuts) bits[labels.box().offset_of(cut.cell)] |= 1U << cut.direction;
  }
  const LinkFinder finder(settings, labels, bits, use);
  Links links = links_into_bodies(finder, settings, labels, use);
  links.thin_start = group(thin, settings.bodies.size() + 1, std::ssize(links.list));
  for (const Cut& cut : thin) finder.add_thin(links, cut);
  std::ranges::sort(open, {}, &Cut::link);
  for (const Cut& cut : open) links.list.push_back(finder.opening_link(cut));
  describe_opening_links(settings, open, links);
  return links;
}

}  // namespace kernos::lbm
