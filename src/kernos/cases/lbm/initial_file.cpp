#include "kernos/cases/lbm/initial_file.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/geometry_files.hpp"
#include "kernos/cases/scene/stored_flow.hpp"

namespace kernos::lbm {

void read_initial_file(deck::Deck& deck, const Keys& keys, bool is_under_way, Settings& settings) {
  const std::string& key = keys.initial_file.path;
  if (!deck.find(keys.initial_file) || is_under_way) return;
  if (settings.initial_pressure ||
      !std::ranges::all_of(settings.initial_velocity, &Formula::is_zero))
    deck.refuse(key, "gives the initial velocity and pressure; remove their own keys");
  const Grid& grid = settings.grid;
  const cases::StoredFlow flow =
      cases::read_file(deck, keys.initial_file, [&](const io::Input& input) {
        if (input.array)
          throw InputError("it takes a snapshot; write an array to the case's fields");
        return cases::StoredFlow(cases::snapshot_named(input.path), grid);
      });
  if (flow.coverage() < 0.05)
    deck.refuse(key, "covers little or none of the domain; check the units");
  if (flow.coverage() < 0.9) {
    deck.warn(fmt::format("{} covers only {:.0f}% of the domain; the rest starts as its edges",
                          deck.quote(key), 100 * flow.coverage()));
  }
  settings.initial_flow = flow;
  for (Opening& opening : settings.openings) {
    if (opening.kind != OpeningKind::windkessel) continue;
    const Index3 cell =
        grid.cell_of(plus(opening.centre, times(opening.normal, 2 * grid.spacing[0])));
    std::array<double, 4> values{};
    flow({cell, shifted(cell, {1, 1, 1})}, values.data());
    // With a developed profile, the mean speed is about half of the middle's.
    const double outflow =
        opening.section == nullptr
            ? 0
            : -dot({values[0], values[1], values[2]}, opening.normal) * opening.section->area() / 2;
    opening.start_pressure = values[3] - opening.resistance[0] * outflow;
  }
}

}  // namespace kernos::lbm
