#include <set>

#include "kernos/lbm/boundaries/cuts.hpp"
#include "kernos/lbm/openings/section.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

class OpeningFinder {
 public:
  OpeningFinder(const Settings& settings, const geometry::Labels& labels,
                const std::vector<Cut>& thin)
      : settings_(settings), labels_(labels), thin_(thin) {}

  void search(int number) {
    const Opening& opening = settings_.openings[number];
    const geometry::Block room =
        geometry::around_segment(opening.bounds.low, opening.bounds.high, 2 * grid_.spacing[0]);
    const Box near{grid_.cell_of(room.low), shifted(grid_.cell_of(room.high), {1, 1, 1})};
    visit_cells(overlap(near, grid_.owned), [&](const Index3& cell) {
      for (int i = 1; i < std::ssize(directions_) && labels_(cell) == 0; ++i) {
        Cut cut{cell, i, number, {0.5, opening.normal}};
        if (meets(opening, cut) && taken_.insert(cut.link()).second) cuts.push_back(cut);
        if (opening.place == Opening::Place::disc) close_back(opening, cut);
      }
    });
  }

  bool has_taken(const Cut& cut) const { return taken_.contains(cut.link()); }

  std::vector<Cut> cuts, backs;

 private:
  Vector3 start_of(const Cut& cut) const { return grid_.centre(cut.cell); }
  Vector3 end_of(const Cut& cut) const {
    return plus(start_of(cut), times(as_vector(directions_[cut.direction]), grid_.spacing[0]));
  }

  const Cut* thin_cut_on(const Cut& cut) const {
    const auto found = std::ranges::lower_bound(thin_, cut.link(), {}, &Cut::link);
    return found != thin_.end() && found->link() == cut.link() ? &*found : nullptr;
  }

  // The faces of the domain that it leaves through, as bits.
  unsigned faces_left(const Cut& cut) const {
    const Index3 next = neighbour_of(grid_, cut.cell, directions_[cut.direction]);
    unsigned faces = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.periodic[axis] || (next[axis] >= 0 && next[axis] < grid_.cells[axis])) continue;
      faces |= bit_of(2 * axis + (next[axis] < 0 ? 0 : 1));
    }
    return faces;
  }

  // The still wall that it would bounce off, or -1 if a face has a rule of its own for it.
  int wall_face(unsigned left) const {
    int wall = -1;
    for (int face = 0; face < face_count; ++face) {
      if ((left & bit_of(face)) == 0 || settings_.faces[face].kind == FaceKind::slip) continue;
      if (wall >= 0 || !settings_.faces[face].is_still_wall()) return -1;
      wall = face;
    }
    return wall;
  }

  // What stops it, if anything does.
  std::optional<geometry::Wall> wall_on(const Cut& cut, int face) const {
    if (face >= 0) {
      geometry::Wall wall;
      wall.normal[axis_of(face)] = 1;
      return wall;
    }
    if (const Cut* const thin = thin_cut_on(cut)) return thin->wall;
    const int label = labels_(neighbour_of(grid_, cut.cell, directions_[cut.direction]));
    if (label == 0) return std::nullopt;
    return geometry::first_wall(settings_.bodies[label - 1].shape, grid_, start_of(cut),
                                end_of(cut))
        .value_or(geometry::Wall{});
  }

  // How far along the way from its front the disc is.
  std::optional<double> through_disc(const Opening& disc, const Vector3& from,
                                     const Vector3& to) const {
    const double before = dot(minus(from, disc.centre), disc.normal);
    const double after = dot(minus(to, disc.centre), disc.normal);
    // A hair keeps rounding from deciding on centres that lie in the plane.
    const double hair = 1e-6 * grid_.spacing[0];
    if (before <= hair || after > hair) return std::nullopt;
    const double fraction = std::min(before / (before - after), 1.0);
    if (norm(minus(between(from, to, fraction), disc.centre)) >= disc.radius) return std::nullopt;
    return fraction;
  }

  bool meets_disc(const Opening& disc, const Cut& cut, int face) const {
    if (std::abs(dot(minus(start_of(cut), disc.centre), disc.normal)) > 3 * grid_.spacing[0])
      return false;
    const std::optional<double> fraction = through_disc(disc, start_of(cut), end_of(cut));
    const std::optional<geometry::Wall> wall = wall_on(cut, face);
    if (!wall) return fraction.has_value();
    if (fraction && *fraction <= wall->fraction + 1e-3) return true;
    // A disc that is drawn on a wall may lie a little behind it.
    const Vector3 arm = minus(between(start_of(cut), end_of(cut), wall->fraction), disc.centre);
    const double height = dot(arm, disc.normal);
    return std::abs(dot(wall->normal, disc.normal)) > 0.7 && std::abs(height) < grid_.spacing[0] &&
           norm(minus(arm, times(disc.normal, height))) < disc.radius;
  }

  bool meets_part(const Opening& opening, Cut& cut, int face) const {
    const Vector3 c = as_vector(directions_[cut.direction]);
    const bool ends_in_fluid =
        face < 0 && labels_(neighbour_of(grid_, cut.cell, directions_[cut.direction])) == 0;
    std::optional<geometry::Wall> wall;
    if (ends_in_fluid) {
      const Cut* const thin = thin_cut_on(cut);
      if (thin != nullptr && thin->owner == opening.body) wall = thin->wall;
    } else {
      const geometry::Mesh& mesh = *settings_.bodies[opening.body].shape.mesh();
      wall = mesh.first_wall(start_of(cut), end_of(cut));
    }
    if (!wall || wall->part != opening.part) return false;
    cut.wall.normal = times(wall->normal, dot(wall->normal, c) < 0 ? 1 : -1);
    // The other side of a sheet stays a wall.
    return dot(cut.wall.normal, opening.normal) > -0.5;
  }

  bool meets(const Opening& opening, Cut& cut) const {
    const unsigned left = faces_left(cut);
    const int face = wall_face(left);
    if (left != 0 && face < 0) return false;
    if (opening.place == Opening::Place::face) return face == opening.face;
    if (opening.place == Opening::Place::part) return meets_part(opening, cut, face);
    return dot(as_vector(directions_[cut.direction]), opening.normal) < 0 &&
           meets_disc(opening, cut, face);
  }

  void close_back(const Opening& disc, const Cut& cut) {
    const std::optional<double> fraction = through_disc(disc, end_of(cut), start_of(cut));
    if (!fraction || faces_left(cut) != 0 || wall_on(cut, -1)) return;
    backs.push_back({cut.cell,
                     cut.direction,
                     static_cast<int>(settings_.bodies.size()),
                     {1 - *fraction, disc.normal}});
  }

  const Settings& settings_;
  const geometry::Labels& labels_;
  const std::vector<Cut>& thin_;
  const Grid& grid_ = settings_.grid;
  std::span<const Direction> directions_ = directions_of(settings_.lattice);
  std::set<std::pair<Index3, int>> taken_;
};

// Whole numbers add up the same however the ranks share the terms, which lie between 0 and 1.
class ExactSums {
 public:
  explicit ExactSums(std::size_t count) : sums_(count) {}
  void add(std::size_t k, double term) { sums_[k] += std::llround(term * scale); }
  std::vector<double> over_ranks() {
    ranks::sum(sums_);
    std::vector<double> sums;
    for (const std::uint64_t sum : sums_) sums.push_back(static_cast<double>(sum) / scale);
    return sums;
  }

 private:
  static constexpr double scale = 0x1p40;
  std::vector<std::uint64_t> sums_;
};

std::vector<double> resistances_of(const Settings& settings, const std::vector<Cut>& cuts) {
  const Grid& grid = settings.grid;
  const double dx = grid.spacing[0];
  ExactSums sums(2 * settings.openings.size());
  for (const Cut& cut : cuts) {
    const Direction& c = directions_of(settings.lattice)[cut.direction];
    const Opening& opening = settings.openings[cut.owner];
    const double share =
        weight_of(settings.lattice, c) * std::abs(dot(as_vector(c), opening.normal));
    const double gap = dot(minus(grid.centre(cut.cell), opening.centre), opening.normal) / dx;
    sums.add(2 * cut.owner, share);
    sums.add(2 * cut.owner + 1, share * std::clamp(gap, 0.0, 2.0));
  }
  const std::vector<double> totals = sums.over_ranks();
  std::vector<double> resistances(settings.openings.size());
  for (std::size_t k = 0; k < resistances.size(); ++k) {
    const auto& section = settings.openings[k].section;
    if (section == nullptr || totals[2 * k] == 0) continue;
    resistances[k] = (settings.tau - 0.5) * totals[2 * k + 1] / totals[2 * k] * grid.cell_volume() *
                     dx / section->conductance();
  }
  return resistances;
}

}  // namespace

std::vector<Cut> find_opening_cuts(const Settings& settings, const geometry::Labels& labels,
                                   std::vector<Cut>& thin) {
  OpeningFinder finder(settings, labels, thin);
  for (int number = 0; number < std::ssize(settings.openings); ++number) finder.search(number);
  thin.insert(thin.end(), finder.backs.begin(), finder.backs.end());
  std::erase_if(thin, [&](const Cut& cut) { return finder.has_taken(cut); });
  keep_nearest(thin);
  return finder.cuts;
}

void describe_opening_links(const Settings& settings, const std::vector<Cut>& cuts, Links& links) {
  if (settings.openings.empty()) return;
  const Grid& grid = settings.grid;
  ExactSums weights(settings.openings.size());
  ExactSums flows(settings.openings.size());
  for (const Cut& cut : cuts) {
    const Direction& c = directions_of(settings.lattice)[cut.direction];
    const Opening& opening = settings.openings[cut.owner];
    OpeningLink link{
        grid.clamped(plus(grid.centre(cut.cell), times(as_vector(c), grid.spacing[0] / 2))),
        cut.wall.normal, 0, cut.owner};
    if (opening.kind == OpeningKind::flow_rate) {
      link.normal = opening.normal;
      link.speed = opening.section->speed_at(link.at) / opening.section->top_speed();
    }
    weights.add(cut.owner, weight_of(settings.lattice, c));
    flows.add(cut.owner,
              -6 * weight_of(settings.lattice, c) * link.speed * dot(as_vector(c), link.normal));
    // A pressure compares it with the cell's own.
    if (opening.sets_pressure() && opening.section != nullptr) {
      link.speed =
          opening.section->speed_at(grid.centre(cut.cell)) * grid.cell_volume() / grid.spacing[0];
    }
    links.at_openings.push_back(link);
  }
  links.opening_weights = weights.over_ranks();
  links.opening_resistances = resistances_of(settings, cuts);
  // Scaled by what the links themselves carry, the flow is exact.
  const std::vector<double> carried = flows.over_ranks();
  for (OpeningLink& link : links.at_openings)
    link.speed /= carried[link.opening] > 0 ? carried[link.opening] : 1;
}

}  // namespace kernos::lbm
