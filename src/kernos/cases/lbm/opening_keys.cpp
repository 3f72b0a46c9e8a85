#include "kernos/cases/lbm/opening_keys.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/lbm/problem.hpp"
#include "kernos/core/spelling.hpp"
#include "kernos/lbm/openings/section.hpp"

namespace kernos::lbm {
namespace {

Formula read_course(deck::Deck& deck, const Key<Formula>& key) {
  Formula formula = deck.get(key);
  if (formula.varies_in_space())
    deck.refuse(key.path, "is one value for the whole opening; use only t");
  return formula;
}

// `entry` is a face's name or an opening's number.
void read_condition(deck::Deck& deck, const std::string& type, const OutletKeys& keys,
                    const Key<Formula>& pressure, const std::string& entry, Opening& opening) {
  if (type == "flow_rate") {
    opening.kind = OpeningKind::flow_rate;
    opening.flow_rate = read_course(deck, keys.flow_rate[entry]);
  } else if (type == "pressure") {
    opening.pressure = deck.get(pressure[entry]);
  } else {
    opening.kind = OpeningKind::windkessel;
    opening.pressure = read_course(deck, pressure[entry]);
    const std::vector<double> resistance = deck.get(keys.resistance[entry]);
    if (resistance.size() != 2) deck.refuse(keys.resistance[entry].path, "must be [near, far]");
    opening.resistance = {resistance[0], resistance[1]};
    opening.compliance = deck.get(keys.compliance[entry]);
  }
}

Opening whole_face(const Grid& grid, int face) {
  Opening opening{.place = Opening::Place::face, .face = face};
  opening.bounds = {grid.origin,
                    plus(grid.origin, {grid.length(0), grid.length(1), grid.length(2)})};
  const int axis = axis_of(face);
  opening.bounds.low[axis] = opening.bounds.high[axis] = grid.face_position(face);
  opening.centre = between(opening.bounds.low, opening.bounds.high, 0.5);
  opening.normal[axis] = is_high(face) ? -1 : 1;
  return opening;
}

class PlaceReader {
 public:
  PlaceReader(deck::Deck& deck, const OpeningKeys& keys, Problem& problem)
      : deck_(deck), keys_(keys), problem_(problem) {}

  Opening read(std::size_t k) {
    const std::array paths{keys_.near[k].path, keys_.part[k].path, keys_.center[k].path};
    if (std::ranges::count_if(paths, [&](const std::string& path) { return deck_.has(path); }) != 1)
      deck_.refuse(fmt::format("opening.{}", k),
                   "needs one of near, part and center, for its place");
    if (deck_.has(paths[0])) return nearest_rim(keys_.near[k]);
    return deck_.has(paths[1]) ? named_part(keys_.part[k]) : disc(k);
  }

  // After all have been read.
  void put_on_lids() {
    for (const auto& [body, rims] : rims_) {
      geometry::Shape& shape = problem_.bodies.shapes[body];
      warn_of_rims(body, rims);
      shape.form = std::make_shared<const geometry::Mesh>(shape.mesh()->with_lids(rims));
      problem_.settings.bodies[body].shape = shape;
    }
  }

 private:
  Opening disc(std::size_t k) {
    Opening opening{.radius = deck_.get(keys_.radius[k])};
    opening.centre = cases::read_position(deck_, keys_.center[k], grid_);
    opening.normal = normalised(cases::read_vector(deck_, keys_.normal[k], grid_.dimensions));
    if (norm(opening.normal) == 0) deck_.refuse(keys_.normal[k].path, "has no direction");
    opening.bounds = geometry::around_segment(opening.centre, opening.centre, opening.radius);
    return opening;
  }

  Opening nearest_rim(const Key<std::vector<double>>& key) {
    const Vector3 point = cases::read_vector(deck_, key, grid_.dimensions);
    std::tuple<double, int, int> best{HUGE_VAL, -1, -1};
    for (int body = 0; body < std::ssize(problem_.bodies.shapes); ++body) {
      const geometry::Mesh* const mesh = problem_.bodies.shapes[body].mesh();
      for (int k = 0; mesh != nullptr && k < std::ssize(mesh->findings().open.rims); ++k)
        best = std::min(best, {norm(minus(mesh->findings().open.rims[k].centre, point)), body, k});
    }
    const auto [distance, body, number] = best;
    if (body < 0)
      deck_.refuse(key.path, "finds no mesh with an open rim; name a part, or give a disc");
    const geometry::Mesh& mesh = *problem_.bodies.shapes[body].mesh();
    const geometry::Rim& rim = mesh.findings().open.rims[number];
    const std::string found = fmt::format("the rim at [{:.5g}]", fmt::join(rim.centre, ", "));
    std::vector<int>& taken = rims_[body];
    if (std::ranges::count(taken, number) > 0) {
      deck_.refuse(key.path, fmt::format("is nearest to {}, as an earlier opening is; without any, "
                                         "--check lists the rims",
                                         found));
    }
    if (distance > 3 * std::sqrt(rim.area)) {
      deck_.warn(fmt::format("{} is far from the nearest, {}; give it after scale and translate",
                             deck_.quote(key.path), found));
    }
    taken.push_back(number);
    return part_of(body, static_cast<int>(mesh.part_names().size() + taken.size()) - 1);
  }

  Opening named_part(const Key<std::string>& key) {
    const std::string wanted = deck_.get(key);
    std::vector<std::string> names;
    std::vector<Opening> found;
    for (int body = 0; body < std::ssize(problem_.bodies.shapes); ++body) {
      const geometry::Mesh* const mesh = problem_.bodies.shapes[body].mesh();
      for (int k = 0; mesh != nullptr && k < std::ssize(mesh->part_names()); ++k) {
        const std::string& name = names.emplace_back(mesh->part_names()[k]);
        if (name == wanted || problem_.bodies.names[body] + "/" + name == wanted)
          found.push_back(part_of(body, k));
      }
    }
    if (found.size() > 1) deck_.refuse(key.path, "is in several meshes; write BODY/PART");
    if (!found.empty()) return found[0];
    std::erase(names, "");
    const auto guess = nearest_word(wanted, names);
    deck_.refuse(key.path, names.empty()
                               ? "finds no mesh with named solids or groups"
                               : fmt::format("is none of the parts {:.500}{}",
                                             fmt::to_string(fmt::join(names, ", ")),
                                             guess ? "; did you mean '" + *guess + "'?" : ""));
  }

  static Opening part_of(int body, int part) {
    return {.place = Opening::Place::part, .body = body, .part = part};
  }

  void warn_of_rims(int body, const std::vector<int>& taken) const {
    const geometry::Shape& shape = problem_.bodies.shapes[body];
    const std::string entry = deck_.quote(fmt::format("geometry.{}", body));
    if (shape.mesh()->filling() != geometry::Filling::solid) return;
    if (!shape.is_inverted && taken.size() > 1) {
      deck_.warn(entry +
                 " has openings at its rims, but the fluid is outside it; for a flow "
                 "through it set invert = true");
    }
    const std::vector<geometry::Rim>& rims = shape.mesh()->findings().open.rims;
    for (int k = 0; shape.is_inverted && k < std::ssize(rims); ++k) {
      // One on a face of the domain may be left to that.
      const geometry::Block domain{grid_.centre(Index3{}),
                                   grid_.centre(shifted(grid_.cells, {-1, -1, -1}))};
      if (std::ranges::count(taken, k) > 0 || !geometry::contains(domain, rims[k].centre, 0))
        continue;
      deck_.warn(fmt::format("{} has a rim at [{:.5g}] that is no opening, and so is closed", entry,
                             fmt::join(rims[k].centre, ", ")));
    }
  }

  deck::Deck& deck_;
  const OpeningKeys& keys_;
  Problem& problem_;
  const Grid& grid_ = problem_.grid;
  std::map<int, std::vector<int>> rims_;  // that are openings, by body
};

// Returns how flat it is: the area that it shows along its normal, over its own.
double locate_part(const Settings& settings, Opening& opening) {
  const geometry::Shape& shape = settings.bodies[opening.body].shape;
  const std::vector<Triangle> triangles = shape.mesh()->triangles(opening.part);
  if (triangles.empty()) return 0;
  double area = 0;
  for (const Triangle& triangle : triangles) {
    const Vector3 normal = geometry::normal_of(triangle);
    area += norm(normal);
    opening.normal = plus(opening.normal, normal);
    if (area > 0)
      opening.centre = between(opening.centre, geometry::middle_of(triangle), norm(normal) / area);
  }
  const double flatness = norm(opening.normal) / area;
  // A sheet's own side is its inside. A solid's is where the fluid is.
  const Triangle largest = std::ranges::max(
      triangles, {}, [](const Triangle& triangle) { return norm(geometry::normal_of(triangle)); });
  const Vector3 in_front =
      plus(geometry::middle_of(largest),
           times(normalised(geometry::normal_of(largest)), 0.1 * settings.grid.spacing[0]));
  const bool faces_away = shape.mesh()->filling() == geometry::Filling::sheet ||
                          geometry::holds(shape, settings.grid, in_front);
  if (settings.grid.dimensions == 2) opening.centre[2] = opening.normal[2] = 0;
  opening.normal =
      times(flatness > 0.1 ? normalised(opening.normal) : Vector3{}, faces_away ? -1 : 1);
  opening.bounds = geometry::bounds_of(triangles);
  return flatness;
}

void find_section(const deck::Deck& deck, const std::string& key, const Settings& settings,
                  Opening& opening) {
  if (opening.place == Opening::Place::part && !(locate_part(settings, opening) > 0.7)) {
    if (opening.kind != OpeningKind::flow_rate) return;
    deck.refuse(key, "is too curved to have a developed flow; give it a velocity");
  }
  opening.section = std::make_shared<const Section>(settings, opening);
  if (opening.section->area() == 0 && opening.place == Opening::Place::disc) {
    opening.normal = times(opening.normal, -1);
    opening.section = std::make_shared<const Section>(settings, opening);
  }
  if (opening.section->area() == 0)
    deck.refuse(key, "borders on no fluid; it lies in a body or outside the domain");
}

}  // namespace

std::string key_of(const Opening& opening, std::size_t k) {
  return opening.place == Opening::Place::face
             ? fmt::format("boundary.{}", face_names[opening.face])
             : fmt::format("opening.{}", k);
}

void read_openings(deck::Deck& deck, const Keys& keys, Problem& problem) {
  Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  const OpeningKeys& own = keys.openings;
  PlaceReader places(deck, own, problem);
  for (const std::string& name : cases::read_names(deck, own.name, "opening")) {
    const std::size_t k = settings.openings.size();
    if (std::ranges::count(face_names, name) > 0)
      deck.refuse(own.name[k].path, "is a face's name; choose another");
    problem.opening_names.push_back(name);
    Opening& opening = settings.openings.emplace_back(places.read(k));
    if (const std::string type = deck.get(own.type[k]); type != "velocity") {
      read_condition(deck, type, own.outlet, own.pressure, std::to_string(k), opening);
    } else {
      opening.kind = OpeningKind::velocity;
      opening.velocity = cases::read_vector(deck, own.velocity[k], grid.dimensions);
    }
  }
  places.put_on_lids();
  for (int face = 0; face < face_count; ++face) {
    const std::string& type = problem.face_types[face];
    if (type != "flow_rate" && type != "windkessel") continue;
    const std::string name(face_names[face]);
    problem.opening_names.push_back(name);
    read_condition(deck, type, keys.face_outlet, keys.face_pressure, name,
                   settings.openings.emplace_back(whole_face(grid, face)));
  }
  for (std::size_t k = 0; k < settings.openings.size(); ++k) {
    Opening& opening = settings.openings[k];
    find_section(deck, key_of(opening, k), settings, opening);
    const bool takes_start = opening.kind == OpeningKind::windkessel && settings.initial_pressure;
    opening.start_pressure =
        (takes_start ? settings.initial_pressure.value() : opening.pressure)(opening.centre, 0);
  }
}

}  // namespace kernos::lbm
