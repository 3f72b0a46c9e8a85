#include "kernos/diffusion/network/nodes.hpp"

#include "kernos/diffusion/bounds.hpp"

namespace kernos::diffusion {
namespace {

// Two nodes in one place would need a link without resistance.
constexpr double least_move = 1e-3;

// A node that moves all the way halves its links, on average over planes of all directions. It
// counts for a little less, as the field finds ways around the uneven ones.
constexpr double shortening_per_move = 0.45;

// The way to the centroid, less what runs along the surface.
Vector3 way_inwards(const geometry::CutCell& cell, int piece) {
  const Vector3& centroid = cell.pieces()[piece].centroid;
  Vector3 normals{};
  for (const geometry::Patch& patch : cell.patches()) {
    if (patch.pieces[0] != piece && patch.pieces[1] != piece) continue;
    const double alike = norm(normals) > 0 ? dot(normalised(normals), patch.normal) : 1;
    if (std::abs(alike) < 0.9) return centroid;
    normals = plus(normals, times(patch.normal, std::copysign(patch.area, alike)));
  }
  const Vector3 normal = normalised(normals);
  return times(normal, dot(normal, centroid));
}

}  // namespace

NodePlacer::NodePlacer(const Settings& settings)
    : medium_(settings.medium), spacing_(settings.grid.spacing) {
  for (const Material& own : medium_.materials)
    films_.push_back(own.surface ? bounds_in(settings.grid, own.surface->transfer).high : 0);
}

double NodePlacer::conductivity(int label, const Vector3& normal) const {
  const Vector3& k = medium_.materials[label].conductivity;
  return dot(normal, {k[0] * normal[0], k[1] * normal[1], k[2] * normal[2]});
}

// As a share of the way. The poorer conductor's keeps the resistance between the two nodes above 0.
// The better one's is outwards, so that its links lose along the surface what the other's gain.
double NodePlacer::wanted_move(int own, int other, const Vector3& normal) const {
  const double k = conductivity(own, normal);
  if (!medium_.materials[own].conducts() || k == 0) return 0;
  const double half_cell = k / geometry::width_along(normal, spacing_);
  if (medium_.materials[other].held_value)
    return std::max(1 - medium_.resistance(own, other) * half_cell, 0.0);
  if (medium_.materials[other].insulates()) {
    const std::optional<int> surface = medium_.surface_between(own, other);
    return surface && films_[*surface] > half_cell ? 1 - half_cell / films_[*surface] : 0;
  }
  const double poorer = std::min(k, conductivity(other, normal));
  const double ratio = poorer / std::max(k, conductivity(other, normal));
  const double contact = medium_.resistance(own, other) * half_cell * poorer / k;
  const double inwards = std::max(1 - ratio - contact, 0.0);
  const double apart = std::max(least_move * ratio - contact, 0.0);
  if (k == poorer) return inwards + apart * (1 - inwards);
  return apart - ratio * inwards / (1 - shortening_per_move * inwards * (1 + ratio));
}

std::vector<NodePlacer::Placed> NodePlacer::place(const geometry::CutCell& cell) const {
  const std::vector<geometry::Piece>& pieces = cell.pieces();
  for (int side = 0; side < 2 && cell.patches().size() == 1; ++side) {
    const geometry::Patch& patch = cell.patches()[0];
    const int own = pieces[patch.pieces[side]].label;
    const int other = pieces[patch.pieces[1 - side]].label;
    if (!medium_.materials[own].conducts() || !medium_.materials[other].held_value ||
        medium_.resistance(own, other) > 0)
      continue;
    const Vector3 normal = times(patch.normal, side == 0 ? 1 : -1);
    const double room = dot(normal, patch.centroid) - seat_height * std::ranges::min(spacing_);
    std::vector<Placed> placed(pieces.size());
    if (room < 0) placed[patch.pieces[side]] = {times(normal, room), -HUGE_VAL, normal};
    return placed;
  }
  std::vector<double> moves(pieces.size(), -HUGE_VAL);
  std::vector<double> areas(pieces.size());
  for (const geometry::Patch& patch : cell.patches()) {
    for (const int side : {0, 1}) {
      const int own = patch.pieces[side];
      moves[own] = std::max(
          moves[own],
          wanted_move(pieces[own].label, pieces[patch.pieces[1 - side]].label, patch.normal));
      areas[own] += patch.area;
    }
  }
  std::vector<Placed> placed(pieces.size());
  const auto move = [&](int piece, double share) {
    placed[piece].position = times(way_inwards(cell, piece), share);
    // The centroid of a piece that wraps around an edge may lie beyond one of its sides.
    if (share == 1) {
      placed[piece].least_distance =
          std::min(pieces[piece].volume / (2 * areas[piece]), 0.05 * std::ranges::min(spacing_));
    }
  };
  for (int piece = 0; piece < std::ssize(pieces); ++piece)
    move(piece, areas[piece] > 0 ? moves[piece] : 0);

  // Among several layers, a node may have to go all the way to make room.
  const auto is_crowded = [&](const geometry::Patch& patch) {
    const auto [a, b] = patch.pieces;
    const std::array ks{conductivity(pieces[a].label, patch.normal),
                        conductivity(pieces[b].label, patch.normal)};
    return medium_.materials[pieces[a].label].conducts() &&
           medium_.materials[pieces[b].label].conducts() && ks[0] * ks[1] > 0 &&
           placed[a].distance(patch.normal, patch.centroid) / ks[0] +
                   placed[b].distance(times(patch.normal, -1), patch.centroid) / ks[1] +
                   medium_.resistance(pieces[a].label, pieces[b].label) <=
               0;
  };
  for (std::size_t round = 0; round < pieces.size(); ++round) {
    const auto crowded = std::ranges::find_if(cell.patches(), is_crowded);
    if (crowded == cell.patches().end()) break;
    for (const int piece : crowded->pieces) move(piece, 1);
  }
  return placed;
}

// A node that has moved aslant may have left its cell.
double NodePlacer::distance_to_face(const Vector3& position, int face) const {
  const int axis = axis_of(face);
  const double across = normalised(position)[axis];
  return std::max(spacing_[axis] / 2 - (is_high(face) ? position[axis] : -position[axis]),
                  (0.125 * (1 - across * across) + 1e-6) * spacing_[axis]);
}

// Exact for a field that varies along the normal alone. A link that runs along the surface carries
// none of that field, and keeps its length.
double NodePlacer::link_length(const Vector3& low, const Vector3& high, int axis) const {
  const Vector3 normal = normalised(dot(low, high) < 0 ? minus(high, low) : plus(high, low));
  const double across = normal[axis] * normal[axis];
  const double shortening = dot(minus(low, high), normal) * normal[axis] / std::max(across, 0.01);
  return std::clamp(spacing_[axis] - shortening, (0.25 * (1 - across) + 1e-6) * spacing_[axis],
                    2 * spacing_[axis]);
}

}  // namespace kernos::diffusion
