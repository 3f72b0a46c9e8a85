#include "kernos/cases/lbm/outputs_wanted.hpp"

#include <fmt/format.h>

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {
namespace {

std::optional<Sampling> read_sampling(deck::Deck& deck, const OutputKeys& keys, double dt) {
  if (!deck.has("average")) return std::nullopt;
  const double first = std::ceil(deck.get(keys.average_start) / dt * (1 - 1e-12));
  return Sampling{static_cast<std::int64_t>(std::clamp(first, 1.0, 1e15)),
                  deck.get(keys.average_every)};
}

std::vector<Line> read_lines(deck::Deck& deck, const OutputKeys& keys, const Grid& grid) {
  constexpr std::int64_t most_points = 100'000;
  std::vector<Line> lines;
  std::int64_t all_points = 0;
  for (const std::string& name : cases::read_names(deck, keys.line_name, "line")) {
    const std::size_t k = lines.size();
    const Vector3 from = cases::read_position(deck, keys.line_from[k], grid);
    const Vector3 to = cases::read_position(deck, keys.line_to[k], grid);
    const std::int64_t in_cells = std::llround(norm(minus(to, from)) / grid.spacing[0]);
    const std::int64_t count =
        deck.find(keys.line_points[k])
            .value_or(std::clamp<std::int64_t>(2 * in_cells + 1, 2, most_points));
    if (count < 2 || count > most_points)
      deck.refuse(keys.line_points[k].path, fmt::format("must be from 2 to {}", most_points));
    if ((all_points += count) > 10 * most_points)
      deck.refuse("line", fmt::format("has more than {} points in all", 10 * most_points));
    Line& line = lines.emplace_back(Line{name, {}});
    for (std::int64_t n = 0; n < count; ++n) {
      line.points.push_back(
          between(from, to, static_cast<double>(n) / static_cast<double>(count - 1)));
    }
  }
  return lines;
}

}  // namespace

std::optional<cases::Pictures> read_pictures(deck::Deck& deck, const OutputKeys& keys,
                                             const Grid& grid, int usual_normal) {
  std::optional<cases::Pictures> pictures = keys.pictures.read(deck, grid, usual_normal);
  const bool has_two_fluids = deck.has("second_fluid");
  const std::string field =
      deck.find(keys.slice_field).value_or(has_two_fluids ? "fraction" : "speed");
  if (field == "fraction" && !has_two_fluids)
    deck.refuse(keys.slice_field.path, "needs [second_fluid]");
  if (field == "temperature" && !deck.has("heat"))
    deck.refuse(keys.slice_field.path, "needs [heat]");
  const std::optional<std::string> mass = deck.find(keys.mass_unit);
  if (!pictures) return pictures;
  auto& [slice, units] = *pictures;
  units.mass = mass.value_or(units.mass);
  slice.quantity = {field, field == "speed"
                               ? units.velocity()
                               : (field == "pressure" ? units.pressure() : units.rate())};
  if (field == "temperature")
    slice.quantity.unit = deck.find(Key<std::string>{"output.units.value"}).value_or("");
  if (field == "fraction") slice.quantity.unit = "";
  if (field == "vorticity") slice.component = slice.normal;
  return pictures;
}

OutputsWanted read_outputs(deck::Deck& deck, const OutputKeys& keys, Settings& settings) {
  OutputsWanted wanted{read_sampling(deck, keys, Units(settings).time),
                       read_lines(deck, keys, settings.grid),
                       read_pictures(deck, keys, settings.grid), deck.get(keys.vorticity),
                       deck.get(keys.q_criterion)};
  for (const Body& body : settings.bodies)
    wanted.wants_surface.push_back(deck.find(keys.surfaces).value_or(!body.shape.is_medium()));
  settings.averages_fields = wanted.sampling && deck.get(keys.average_fields);
  settings.averages_stresses =
      settings.averages_fields && deck.find(keys.average_stresses).value_or(false);
  return wanted;
}

}  // namespace kernos::lbm
