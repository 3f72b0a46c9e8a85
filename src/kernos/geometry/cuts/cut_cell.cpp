#include "kernos/geometry/cuts/cut_cell.hpp"

#include <numeric>

#include "kernos/core/grid.hpp"

namespace kernos::geometry {
namespace {

double hair_of(const Vector3& spacing) { return 1e-9 * std::ranges::min(spacing); }
double volume_of(const Vector3& spacing) { return spacing[0] * spacing[1] * spacing[2]; }

Vector3 outward_at(int face) {
  Vector3 normal{};
  normal[axis_of(face)] = is_high(face) ? 1 : -1;
  return normal;
}

// The planes of two cells, as the face between them sees them. Each cell has its own fit to a
// curved surface. Cutting the face by both would leave strips that the two disagree on, which
// would add to the surface and leak through a thin layer. So such partners cut it in turn.
struct SharedFace {
  Polygon polygon;
  std::vector<Plane> planes;  // the first cell's, then the next one's
  int count;                  // of the first's
  std::vector<int> partners;
  std::uint64_t ignored = 0;  // planes that leave the face whole
  std::uint64_t sides = 0;    // of those

  SharedFace(std::span<const Plane> first, std::span<const Plane> next, int axis,
             const Vector3& spacing)
      : polygon(face_of_cell(2 * axis + 1, spacing)),
        planes(first.begin(), first.end()),
        count(static_cast<int>(first.size())),
        partners(first.size() + next.size(), -1) {
    for (Plane plane : next) {
      plane.offset += plane.normal[axis] * spacing[axis];
      planes.push_back(plane);
    }
    for (int k = 0; k < count; ++k) find_partner(k, width_along(planes[k].normal, spacing));
    // A fit may graze the face where the surface itself does not. One such plane only lays a little
    // of the surface onto the face, but two would make a hole in the layer between them.
    int deepest = -1;
    double greatest_depth = 0;
    for (int k = 0; k < std::ssize(planes); ++k) {
      const Vector3 other_centre = times(outward_at(2 * axis + 1), k < count ? spacing[axis] : 0);
      const bool is_above = planes[k].height(other_centre) > 0;
      const auto [least, greatest] = polygon.heights(planes[k]);
      const double depth = is_above ? -least : greatest;
      if (partners[k] >= 0 || depth > planes[k].slack) continue;
      ignored |= std::uint64_t{1} << k;
      if (is_above) sides |= std::uint64_t{1} << k;
      if (depth > greatest_depth) std::tie(deepest, greatest_depth) = std::pair(k, depth);
    }
    if (deepest < 0) return;
    ignored &= ~(std::uint64_t{1} << deepest);
    sides &= ignored;
  }

  void find_partner(int own, double width) {
    double nearest = 0.6 * width;
    for (int k = count; k < std::ssize(planes); ++k) {
      if (partners[k] >= 0 || planes[k].shape != planes[own].shape ||
          dot(planes[k].normal, planes[own].normal) < 0.5)
        continue;
      const auto [least, greatest] = polygon.heights(
          {minus(planes[k].normal, planes[own].normal), planes[k].offset - planes[own].offset});
      if (std::max(-least, greatest) >= nearest) continue;
      nearest = std::max(-least, greatest);
      partners[own] = k;
    }
    if (partners[own] >= 0) partners[partners[own]] = own;
  }

  // Calls visit(fragment, the first cell's sides, the next one's).
  template <class Visit>
  void visit_turn(bool is_first, double hair, const Visit& visit) const {
    std::uint64_t resting = 0;
    for (int k = 0; k < std::ssize(planes); ++k) {
      if (partners[k] >= 0 && (k < count) != is_first) resting |= std::uint64_t{1} << k;
    }
    const auto pass_on = [&](const Polygon::Measure& fragment, std::uint64_t found) {
      for (int k = 0; k < std::ssize(planes); ++k) {
        if ((resting >> k & 1U) != 0) found |= (found >> partners[k] & 1U) << k;
      }
      visit(fragment, static_cast<Sides>(found & ((1U << count) - 1)),
            static_cast<Sides>(found >> count));
    };
    visit_fragments(polygon, planes, ignored | resting, hair, pass_on, sides);
  }
};

}  // namespace

// Each part is a sum of cones from the centre to its sides.
Arrangement::Arrangement(std::vector<Plane> cuts, const Vector3& spacing)
    : planes(std::move(cuts)) {
  const auto add_cone = [&](std::uint64_t sides, const Polygon::Measure& base, double height) {
    int number = part_on(static_cast<Sides>(sides));
    if (number < 0) {
      number = static_cast<int>(parts.size());
      parts.push_back({static_cast<Sides>(sides)});
    }
    const double volume = base.area * height / 3 / volume_of(spacing);
    parts[number].volume += volume;
    parts[number].centroid = plus(parts[number].centroid, times(base.centroid, 0.75 * volume));
    return number;
  };
  for (int face = 0; face < face_count; ++face) {
    visit_fragments(face_of_cell(face, spacing), planes, 0, hair_of(spacing),
                    [&](const Polygon::Measure& fragment, std::uint64_t sides) {
                      add_cone(sides, fragment, spacing[axis_of(face)] / 2);
                    });
  }
  for (int k = 0; k < std::ssize(planes); ++k) {
    const double offset = planes[k].offset;
    visit_fragments(section_of_cell(planes[k], spacing), planes, 1U << k, hair_of(spacing),
                    [&](const Polygon::Measure& fragment, std::uint64_t sides) {
                      facets.push_back({k,
                                        {add_cone(sides, fragment, offset),
                                         add_cone(sides | 1U << k, fragment, -offset)},
                                        fragment});
                    });
  }
  for (Part& part : parts) {
    // Less is the rounding where three planes nearly meet in a line.
    if (part.volume < 1e-14) part.volume = 0;
    if (part.volume > 0) part.centroid = times(part.centroid, 1 / part.volume);
  }
}

int Arrangement::part_on(Sides sides) const {
  const auto found = std::ranges::find(parts, sides, &Part::sides);
  return found == parts.end() ? -1 : static_cast<int>(found - parts.begin());
}

CutCell::CutCell(const Arrangement& arrangement, std::span<const int> labels, int label,
                 const Vector3& spacing)
    : arrangement_(&arrangement), spacing_(spacing), pieces_of_parts_(labels.size(), -1) {
  const std::vector<Arrangement::Part>& parts = arrangement.parts;
  // The surface may run through the centre, or pass it on the other side than its plane does.
  const auto distance_from_centre = [&](int part) {
    double distance = labels[part] == label && parts[part].volume > 0 ? 0 : HUGE_VAL;
    for (int k = 0; k < std::ssize(arrangement.planes); ++k) {
      const double offset = arrangement.planes[k].offset;
      distance = std::max(distance, (parts[part].sides >> k & 1U) != 0 ? offset : -offset);
    }
    return distance;
  };
  std::vector<int> seeds(parts.size());
  std::iota(seeds.begin(), seeds.end(), 0);
  std::iter_swap(seeds.begin(), std::ranges::min_element(seeds, {}, distance_from_centre));
  for (const int seed : seeds) {
    if (pieces_of_parts_[seed] >= 0 || parts[seed].volume == 0) continue;
    pieces_of_parts_[seed] = static_cast<int>(pieces_.size());
    Piece& piece = pieces_.emplace_back(Piece{labels[seed], 0});
    for (std::vector<int> open{seed}; !open.empty();) {
      const int part = open.back();
      open.pop_back();
      piece.volume += parts[part].volume;
      piece.centroid = plus(piece.centroid, times(parts[part].centroid, parts[part].volume));
      for (const Arrangement::Facet& facet : arrangement.facets) {
        if (facet.parts[0] != part && facet.parts[1] != part) continue;
        const int other = facet.parts[0] + facet.parts[1] - part;
        if (pieces_of_parts_[other] >= 0 || labels[other] != piece.label ||
            parts[other].volume == 0)
          continue;
        pieces_of_parts_[other] = pieces_of_parts_[seed];
        open.push_back(other);
      }
    }
    piece.centroid = times(piece.centroid, 1 / piece.volume);
  }
  is_overfull_ = pieces_.size() > most_pieces;
  if (is_overfull_ || pieces_.size() == 1 || pieces_[0].label != label) {
    pieces_ = {{label}};
    std::ranges::fill(pieces_of_parts_, 0);
  }
  for (const Arrangement::Facet& facet : arrangement.facets) {
    const std::array pair{pieces_of_parts_[facet.parts[0]], pieces_of_parts_[facet.parts[1]]};
    if (pair[0] != pair[1])
      add_patch(patches_, pair, facet.measure, arrangement.planes[facet.plane].normal);
  }
}

int CutCell::piece_on(Sides sides) const {
  if (pieces_.size() == 1) return 0;
  const int part = arrangement_->part_on(sides);
  return part < 0 ? -1 : pieces_of_parts_[part];
}

void CutCell::add_patch(std::vector<Patch>& patches, std::array<int, 2> pieces,
                        Polygon::Measure measure, const Vector3& normal) const {
  measure.area /= volume_of(spacing_);
  if (pieces[0] < 0 || pieces[1] < 0 || measure.area * std::ranges::min(spacing_) < 1e-12) return;
  for (Patch& patch : patches) {
    if (patch.pieces != pieces || patch.normal != normal) continue;
    patch.area += measure.area;
    patch.centroid = between(patch.centroid, measure.centroid, measure.area / patch.area);
    return;
  }
  patches.push_back({pieces, measure.area, measure.centroid, normal});
}

std::vector<Patch> CutCell::patches_towards(const CutCell& next, int axis) const {
  const SharedFace face(arrangement_->planes, next.arrangement_->planes, axis, spacing_);
  const bool takes_turns = std::ranges::any_of(face.partners, [](int k) { return k >= 0; });
  std::vector<Patch> patches;
  for (int turn = 0; turn < (takes_turns ? 2 : 1); ++turn) {
    face.visit_turn(turn == 0, hair_of(spacing_),
                    [&](Polygon::Measure fragment, Sides own, Sides beyond) {
                      if (takes_turns) fragment.area /= 2;
                      add_patch(patches, {piece_on(own), next.piece_on(beyond)}, fragment,
                                outward_at(2 * axis + 1));
                    });
  }
  return patches;
}

std::vector<Patch> CutCell::patches_on(int face) const {
  std::vector<Patch> patches;
  visit_fragments(
      face_of_cell(face, spacing_), arrangement_->planes, 0, hair_of(spacing_),
      [&](const Polygon::Measure& fragment, std::uint64_t sides) {
        add_patch(patches, {piece_on(static_cast<Sides>(sides)), 0}, fragment, outward_at(face));
      });
  return patches;
}

}  // namespace kernos::geometry
