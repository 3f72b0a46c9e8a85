#include "kernos/cases/diffusion/openings.hpp"

#include <fmt/ranges.h>

#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

// What leaves a fluid cell through its open faces, over its volume. An opening must supply that.
double divergence_at(const Settings& settings, const Advection& flow, const Index3& cell) {
  const Grid& grid = settings.grid;
  double sum = 0;
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    const int axis = axis_of(face);
    Index3 other = step_along(cell, axis, is_high(face) ? 1 : -1);
    if (!grid.with_ghosts().contains(other)) {
      if (!settings.passes_flow(face)) continue;
      other = grid.periodic[axis] ? grid.wrapped(other) : cell;
    }
    if (settings.medium.label(other) != 0) continue;
    sum += (is_high(face) ? 0.5 : -0.5) * (flow.at(grid, cell, axis) + flow.at(grid, other, axis)) /
           grid.spacing[axis];
  }
  return sum;
}

struct Found {
  double speeds = 0;  // over a cell's size
  std::array<double, 2> each_way{};
  Vector3 centre{};  // weighted by the speed

  [[nodiscard]] double net() const { return each_way[0] + each_way[1]; }  // that enters
};

std::vector<Found> add_up(const Settings& settings, const Advection& flow,
                          std::span<const Port> ports) {
  double count = 0;
  for (const Port& port : ports) count = std::max(count, port.opening + 1.0);
  std::vector<Found> openings(static_cast<std::size_t>(ranks::maximum_of(count)));
  for (const Port& port : ports) {
    Found& own = openings[port.opening];
    const double speed = norm(flow.at(settings.grid, port.cell)) / settings.grid.spacing[0];
    own.speeds += speed;
    own.each_way[port.rate > 0 ? 0 : 1] += port.rate;
    own.centre = plus(own.centre, times(settings.grid.centre(port.cell), speed));
  }
  for (Found& own : openings) {
    ranks::sum(own.each_way);
    ranks::sum(own.centre);
    own.speeds = ranks::sum_of(own.speeds);
    own.centre = times(own.centre, 1 / own.speeds);
  }
  return openings;
}

// Leaves out those that pass nothing, as when they lie on an open face.
std::vector<Found> find_ports(const std::map<Index3, int>& cells, const Settings& settings,
                              Advection& flow) {
  std::vector<Port> near;
  for (const auto& [cell, opening] : cells) {
    if (settings.medium.label(cell) == 0)
      near.push_back({cell, opening, divergence_at(settings, flow, cell)});
  }
  const std::vector<Found> all = add_up(settings, flow, near);
  std::vector<Found> kept;
  for (int k = 0; k < std::ssize(all); ++k) {
    const Found& own = all[k];
    if (!(std::abs(own.net()) > 0.02 * own.speeds)) continue;
    // Beside a staircase some cells err the other way. The rest share the true total.
    for (const Port& port : near) {
      if (port.opening != k || port.rate * own.net() <= 0) continue;
      flow.ports.push_back({port.cell, static_cast<int>(kept.size()),
                            port.rate * own.net() / own.each_way[own.net() > 0 ? 0 : 1]});
    }
    kept.push_back(own);
  }
  return kept;
}

}  // namespace

void read_openings(deck::Deck& deck, const Keys& keys, const std::map<Index3, int>& cells,
                   Problem& problem) {
  Settings& settings = problem.settings;
  const Grid& grid = settings.grid;
  Advection& flow = settings.advection.value();
  const std::vector<Found> found = find_ports(cells, settings, flow);
  if (found.empty()) return;
  const auto place_of = [&](const Found& own) {
    return fmt::format("{:.4g}",
                       fmt::join(own.centre.begin(), own.centre.begin() + grid.dimensions, ", "));
  };
  flow.openings.resize(found.size());
  problem.opening_names.resize(found.size());
  const std::vector<std::string> names = cases::read_names(deck, keys.opening.name, "opening");
  for (std::size_t k = 0; k < names.size(); ++k) {
    const Vector3 point = cases::read_vector(deck, keys.opening.near[k], grid.dimensions);
    const auto own = std::ranges::min_element(
        found, {}, [&](const Found& other) { return norm(minus(other.centre, point)); });
    const auto number = own - found.begin();
    if (!std::exchange(problem.opening_names[number], names[k]).empty())
      deck.refuse(
          keys.opening.near[k].path,
          fmt::format("leads to the opening at ({}), as an earlier entry does", place_of(*own)));
    const std::string type = own->net() > 0 ? "inflow" : "outflow";
    if (deck.find(keys.opening.type[k]).value_or(type) != type)
      deck.refuse(keys.opening.type[k].path,
                  fmt::format("is wrong: the opening at ({}) is an {}", place_of(*own), type));
    if (own->net() < 0) continue;
    const Formula value = deck.get(keys.opening.value[k]);
    flow.openings[number].value = value;
    const Region region{{{own->centre[0], own->centre[0]},
                         {own->centre[1], own->centre[1]},
                         {own->centre[2], own->centre[2]}}};
    problem.formulas.push_back({keys.opening.value[k].path, value, std::nullopt, 0, region, true});
  }
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (!problem.opening_names[k].empty()) continue;
    problem.opening_names[k] = fmt::format("outlet{}", k + 1);
    if (found[k].net() < 0) continue;
    deck.refuse(
        keys.velocity_field.file.path,
        fmt::format("has an inlet; say what enters there with [[opening]], near = [{}] and a value",
                    place_of(found[k])));
  }
}

}  // namespace kernos::diffusion
