#include "kernos/diffusion/network/patterns.hpp"

namespace kernos::diffusion {
namespace {

Floats as_floats(const Vector3& vector) {
  return {static_cast<float>(vector[0]), static_cast<float>(vector[1]),
          static_cast<float>(vector[2])};
}

Border border_of(const geometry::Patch& patch, double near, int face, int label) {
  return {as_floats(patch.normal), static_cast<float>(patch.area), static_cast<float>(near),
          static_cast<std::int8_t>(face), static_cast<std::uint8_t>(label)};
}

geometry::Patch reversed(const geometry::Patch& patch) {
  return {{patch.pieces[1], patch.pieces[0]}, patch.area, patch.centroid, times(patch.normal, -1)};
}

// A face is open by the mean of what its two cells make of it. Where one surface or several layers
// cross the cell, a patch takes the area that then closes the pieces behind it, so that a uniform
// flux balances.
double closing_area(const geometry::CutCell& cell, const geometry::Patch& patch,
                    std::span<const Vector3> face_areas) {
  const auto is_parallel = [&](const geometry::Patch& other) {
    return std::abs(dot(other.normal, patch.normal)) > 0.99;
  };
  if (cell.patches().size() + 1 != cell.pieces().size() ||
      !std::ranges::all_of(cell.patches(), is_parallel))
    return patch.area;
  double area = 0;
  for (std::size_t k = 0; k < face_areas.size(); ++k) {
    if (dot(minus(cell.pieces()[k].centroid, patch.centroid), patch.normal) < 0)
      area -= dot(face_areas[k], patch.normal);
  }
  return std::max(area, patch.area / 10);
}

}  // namespace

Demands::Demands(const Settings& settings, std::span<const geometry::Shape> shapes)
    : labels(static_cast<int>(settings.medium.materials.size())) {
  const Medium& medium = settings.medium;
  const auto needs_listing = [&](int own, int other) {
    const Material& beyond = medium.materials[other];
    if (beyond.insulates()) return medium.surface_between(own, other).has_value();
    if (medium.resistance(own, other) > 0) return true;
    if (!beyond.held_value) return false;
    // The stencil has a held value at the next cell's centre, and not on the surface.
    const bool is_exact = other > 0 && !shapes.empty() && geometry::has_surface(shapes[other - 1]);
    return medium.materials[own].conductivity_law ||
           (is_exact && beyond.held_value->varies_in_space());
  };
  for (int own = 0; own < labels; ++own) {
    for (int other = 0; other < labels; ++other)
      between.push_back(medium.materials[own].conducts() && needs_listing(own, other));
  }
  const bool has_law = medium.any([](const Material& own) { return !!own.conductivity_law; });
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_driven(face) && (has_law || settings.faces[face].emissivity > 0))
      on_faces |= bit_of(face);
  }
}

struct Patterns::Draft {
  int kind;
  const std::vector<geometry::Piece>& pieces;
  std::vector<std::vector<LinkForm>> links{pieces.size()};
  std::vector<std::vector<WallForm>> walls{pieces.size()};
  std::vector<Vector3> face_areas{pieces.size()};  // each piece's, summed as vectors
  Pattern pattern{};

  void tally(double& sum, double term) {
    for (auto& [known, total] : pattern.tallies) {
      if (known == &sum) return void(total += term);
    }
    pattern.tallies.emplace_back(&sum, term);
  }
};

Patterns::Patterns(const Settings& settings, const Demands& demands, const geometry::Cutter& cutter,
                   Network& part)
    : settings_(settings), demands_(demands), cutter_(cutter), placer_(settings), part_(part) {
  for (auto* sums : {&part.added_volumes, &part.added_areas, &part.surface_areas})
    sums->resize(demands.labels);
  part.contact_areas.resize(settings.medium.contacts.size());
}

const std::vector<NodePlacer::Placed>& Patterns::nodes_of(int kind) {
  const auto [entry, is_new] = placed_.try_emplace(kind);
  if (is_new) entry->second = placer_.place(cutter_.kind(kind));
  return entry->second;
}

// A link to a seated node misses the part of the difference that lies beyond the surface. That
// part follows from the slope between this node and its own foot on the surface.
void Patterns::add_completion(Draft& draft, int piece, int face, const geometry::Patch& patch,
                              int other_kind, int other_piece) {
  const NodePlacer::Placed& there = nodes_of(other_kind)[other_piece];
  const Vector3& position = nodes_of(draft.kind)[piece].position;
  Vector3 normal = there.seat.value_or(Vector3{});
  const double spacing = settings_.grid.spacing[axis_of(face)];
  const double least = seat_height * std::ranges::min(settings_.grid.spacing);
  const double beyond = -dot(there.position, normal);
  const int held = cutter_.kind(other_kind).pieces()[1 - other_piece].label;
  double distance = dot(minus(times(patch.normal, spacing), position), normal) - beyond + least;
  // The cell's own fit to that surface is the better one here.
  for (geometry::Patch own : cutter_.kind(draft.kind).patches()) {
    if (own.pieces[0] != piece) own = reversed(own);
    if (own.pieces[0] != piece || draft.pieces[own.pieces[1]].label != held ||
        dot(own.normal, normal) < 0.7)
      continue;
    normal = own.normal;
    distance = dot(minus(own.centroid, position), normal);
    break;
  }
  distance = std::max(distance, least);
  WallForm wall{border_of(patch, distance, face, held),
                static_cast<std::int16_t>(condition_of_label(held)),
                as_floats(plus(position, times(normal, distance))),
                static_cast<float>(patch.area / spacing * beyond / distance)};
  wall.area = 0;
  draft.walls[piece].push_back(wall);
}

// The patch leads out of the piece. Both ends of a link must come to the same numbers.
void Patterns::add_border(Draft& draft, int piece, int other_kind, int other_piece, int face,
                          const geometry::Patch& patch) {
  const Medium& medium = settings_.medium;
  const int own = draft.pieces[piece].label;
  const int other = cutter_.kind(other_kind).pieces()[other_piece].label;
  if (own != other) draft.tally(part_.added_areas[own], patch.area);
  for (std::size_t k = 0; k < medium.contacts.size(); ++k) {
    if (medium.contacts[k].labels == std::array{own, other})
      draft.tally(part_.contact_areas[k], patch.area);
  }
  if (!medium.materials[own].conducts()) return;

  const NodePlacer::Placed& here = nodes_of(draft.kind)[piece];
  const NodePlacer::Placed& there = nodes_of(other_kind)[other_piece];
  const Vector3 back = times(patch.normal, -1);
  std::array lengths{here.distance(patch.normal, patch.centroid),
                     there.distance(back, patch.centroid)};
  if (face != Border::inside) {
    const int axis = axis_of(face);
    const double half = settings_.grid.spacing[axis] / 2;
    lengths = {placer_.distance_to_face(here.position, face),
               placer_.distance_to_face(there.position, face ^ 1)};
    // Two seats may face each other across a narrow gap.
    const bool is_seated =
        here.seat && there.seat ? dot(*here.seat, *there.seat) > 0 : here.seat || there.seat;
    if (own == other && is_seated) {
      lengths.fill(half);
      if (!here.seat) add_completion(draft, piece, face, patch, other_kind, other_piece);
    } else if (own == other) {
      lengths.fill((is_high(face) ? placer_.link_length(here.position, there.position, axis)
                                  : placer_.link_length(there.position, here.position, axis)) /
                   2);
    }
  }
  const Border border = border_of(patch, lengths[0], face, other);
  if (medium.materials[other].conducts()) {
    return draft.links[piece].push_back(
        {border, static_cast<std::uint8_t>(other_piece), false, static_cast<float>(lengths[1])});
  }
  // A held value counts at the node's foot, and a flux in the middle of the patch.
  WallForm wall{border, WallForm::closed, as_floats(patch.centroid)};
  if (medium.materials[other].held_value) {
    wall.condition = static_cast<std::int16_t>(condition_of_label(other));
    wall.at = as_floats(plus(here.position, times(patch.normal, lengths[0])));
  } else if (const std::optional<int> surface = medium.surface_between(own, other)) {
    wall.condition = static_cast<std::int16_t>(condition_of_label(*surface));
    draft.tally(part_.surface_areas[*surface], patch.area);
  }
  draft.walls[piece].push_back(wall);
}

// Returns whether the stencil would do the same there.
bool Patterns::add_face(Draft& draft, int face, int beyond) {
  const int axis = axis_of(face);
  const double spacing = settings_.grid.spacing[axis];
  const auto conducts = [&](int piece) {
    return settings_.medium.materials[draft.pieces[piece].label].conducts();
  };
  if (beyond == beyond_domain) {
    for (const geometry::Patch& patch : cutter_.kind(draft.kind).patches_on(face)) {
      const int piece = patch.pieces[0];
      const Vector3& position = nodes_of(draft.kind)[piece].position;
      const double near = placer_.distance_to_face(position, face);
      draft.face_areas[piece][axis] += patch.area * patch.normal[axis];
      if (!conducts(piece)) continue;
      const bool is_held = settings_.faces[face].kind == FaceKind::value;
      draft.walls[piece].push_back(
          {border_of(patch, near, face, draft.pieces[piece].label), static_cast<std::int16_t>(face),
           as_floats(is_held ? plus(position, times(patch.normal, near)) : patch.centroid)});
    }
    return (demands_.on_faces & bit_of(face)) == 0 || !conducts(0);
  }
  const std::array pair{is_high(face) ? draft.kind : beyond, is_high(face) ? beyond : draft.kind};
  const auto [entry, is_new] = faces_.try_emplace({pair[0], pair[1], axis});
  if (is_new) entry->second = cutter_.kind(pair[0]).patches_towards(cutter_.kind(pair[1]), axis);
  for (geometry::Patch patch : entry->second) {
    if (!is_high(face)) (patch = reversed(patch)).centroid[axis] -= spacing;
    add_border(draft, patch.pieces[0], beyond, patch.pieces[1], face, patch);
    draft.face_areas[patch.pieces[0]][axis] += patch.area * patch.normal[axis];
  }
  const int own = draft.pieces[0].label;
  const int other = cutter_.kind(beyond).pieces()[0].label;
  if (own != other) draft.tally(part_.added_areas[own], -1 / spacing);
  const std::vector<geometry::Patch>& patches = entry->second;
  const bool is_plain = patches.size() == 1 && patches[0].pieces == std::array{0, 0} &&
                        patches[0].area * spacing > 1 - 1e-9 &&
                        nodes_of(beyond)[0].position == Vector3{} &&
                        nodes_of(draft.kind)[0].position == Vector3{} && !demands_(own, other);
  if (is_plain && conducts(0) && settings_.medium.materials[other].conducts())
    draft.links[0].back().is_plain = true;
  return is_plain || !conducts(0);
}

void Patterns::store(const Draft& draft, Pattern& pattern) {
  const auto count = [](std::size_t size) { return static_cast<std::uint8_t>(size); };
  pattern.first_form = static_cast<int>(part_.forms.size());
  pattern.nodes = static_cast<int>(draft.pieces.size());
  for (std::size_t k = 0; k < draft.pieces.size(); ++k) {
    const geometry::Piece& piece = draft.pieces[k];
    NodeForm form{piece.volume, as_floats(piece.centroid),
                  as_floats(nodes_of(draft.kind)[k].position), static_cast<int>(part_.links.size()),
                  static_cast<int>(part_.walls.size())};
    const auto is_open = [](const WallForm& wall) { return wall.condition != WallForm::closed; };
    part_.links.insert(part_.links.end(), draft.links[k].begin(), draft.links[k].end());
    std::ranges::copy_if(draft.walls[k], std::back_inserter(part_.walls), is_open);
    form.open_walls = count(part_.walls.size() - form.first_wall);
    std::ranges::remove_copy_if(draft.walls[k], std::back_inserter(part_.walls), is_open);
    form.links = count(draft.links[k].size());
    form.walls = count(draft.walls[k].size());
    form.label = count(piece.label);
    form.pieces = count(draft.pieces.size());
    pattern.borders += form.links + form.open_walls;
    part_.forms.push_back(form);
  }
}

Patterns::Pattern Patterns::work_out(const Neighbourhood& kinds, std::span<const Port> ports) {
  const geometry::CutCell& cell = cutter_.kind(kinds.back());
  Draft draft{kinds.back(), cell.pieces()};
  bool is_plain = draft.pieces.size() == 1 && ports.empty();
  for (const geometry::Piece& piece : draft.pieces)
    draft.tally(part_.added_volumes[piece.label], piece.volume);
  draft.tally(part_.added_volumes[draft.pieces[0].label], -1);
  for (int face = 0; face < 2 * settings_.grid.dimensions; ++face)
    is_plain = add_face(draft, face, kinds[face]) && is_plain;
  for (geometry::Patch patch : cell.patches()) {
    patch.area = closing_area(cell, patch, draft.face_areas);
    for (const geometry::Patch& side : {patch, reversed(patch)})
      add_border(draft, side.pieces[0], draft.kind, side.pieces[1], Border::inside, side);
  }
  for (const Port& port : ports) {
    draft.walls[0].push_back({{.area = static_cast<float>(port.rate)},
                              static_cast<std::int16_t>(condition_of_opening(port.opening))});
  }
  if (!is_plain) store(draft, draft.pattern);
  part_.has_cuts = part_.has_cuts || draft.pieces.size() > 1;
  return std::move(draft.pattern);
}

const Patterns::Pattern& Patterns::use(const Neighbourhood& kinds, std::span<const Port> ports) {
  Pattern& pattern = ports.empty() ? shared_[kinds] : single_.emplace_back();
  if (pattern.uses == 0) pattern = work_out(kinds, ports);
  ++pattern.uses;
  return pattern;
}

Patterns::Pattern Patterns::ghost(int kind) {
  Pattern pattern;
  const std::vector<geometry::Piece>& pieces = cutter_.kind(kind).pieces();
  if (pieces.size() > 1) store({kind, pieces}, pattern);
  return pattern;
}

void Patterns::add_up() {
  const auto add = [](const Pattern& pattern) {
    for (const auto& [sum, term] : pattern.tallies)
      *sum += static_cast<double>(pattern.uses) * term;
  };
  for (const auto& [kinds, pattern] : shared_) add(pattern);
  std::ranges::for_each(single_, add);
}

}  // namespace kernos::diffusion
