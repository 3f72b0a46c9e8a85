// Runs streamed steps: it picks their tiles, and trades as many layers of ghosts with other ranks.
#pragma once

#include "kernos/diffusion/steps/streamed_steps.hpp"

namespace kernos::diffusion {

// Short teams spend more on the planes that they share, and long ones may leave the last wave of
// teams nearly empty.
inline int best_depth(const StreamShape& shape, std::int64_t tiles, int planes) {
  const std::int64_t wave = std::int64_t{multiprocessors()} * shape.teams_per_multiprocessor;
  const auto cost = [&](int depth) {
    return divide_up(tiles * divide_up(planes, depth), wave) * (depth + 2 * shape.steps);
  };
  int best = std::min(planes, 8);
  for (int depth = best; depth <= std::min(planes, 192); ++depth) {
    if (cost(depth) < cost(best)) best = depth;
  }
  return best;
}

// Timed on an H100. Further terms need more registers.
template <class Real>
constexpr StreamShape shape_for(Terms added, bool has_phases) {
  if (sizeof(Real) == 8) return {has_phases || added == Terms::sources ? 2 : 3, 32, 8, 4, 2};
  if (has_phases) return {2, 64, 8, 4, 2};
  if (added == Terms::sources) return {2, 64, 4, 6, 2};
  return {3, 64, 4, 7, 2};
}

// For settings that streams_steps() accepts.
template <class Real>
class Streamer {
 public:
  Streamer(const Settings& settings, const Layout& layout, const StencilTable<Real>& table)
      : settings_(settings),
        table_(table),
        halo_(routes_all_around(settings.grid, layout, most_streamed_steps), sizeof(Real)) {
    if (table.phases) halo_.fill_ghosts(table.numbers.data());
  }

  // Returns how many steps it took, perhaps none. The ghosts of `now` are then out of date.
  int advance(Array<Real>& now, Array<Real>& next, const StepRule<Real>& rule, int most) const {
    // All ranks must take as many steps in a pass, whichever faces they have.
    bool is_driven = false;
    for (int face = 0; face < face_count; ++face)
      is_driven = is_driven || settings_.is_driven(face);
    if (table_.phases) {
      return is_driven ? passes<Terms::faces, true>(now, next, rule, most)
                       : passes<Terms::none, true>(now, next, rule, most);
    }
    if (rule.has_sources) return passes<Terms::sources, false>(now, next, rule, most);
    return is_driven ? passes<Terms::faces, false>(now, next, rule, most)
                     : passes<Terms::none, false>(now, next, rule, most);
  }

  template <Terms Added, bool HasPhases, StreamShape Shape = shape_for<Real>(Added, HasPhases)>
  int passes(Array<Real>& now, Array<Real>& next, const StepRule<Real>& rule, int most) const {
    static const std::string label = "kernos::diffusion::streamed_steps";
    using Kernel = StreamedSteps<Real, Added, HasPhases, Shape>;
    constexpr int kept_x = Shape.width - 2 * Shape.steps;
    constexpr int kept_y = Shape.height() - 2 * Shape.steps;
    const StreamedMedium<Real> medium = medium_for(rule);
    const auto& axes = rule.model.layout.axes;
    const std::array<Reach, 3> reaches{
        {{axes[0], Shape.steps}, {axes[1], Shape.steps}, {axes[2], Shape.steps}}};
    const auto stream = [&](const Box& part) {
      const Extents cells = extents_of(part);
      const int tiles_x = divide_up(cells[0], kept_x);
      const int tiles_y = divide_up(cells[1], kept_y);
      const std::int64_t tiles = std::int64_t{tiles_x} * tiles_y;
      if (part.size() == 0) return;
      const int depth = best_depth(Shape, tiles, cells[2]);
      const std::int64_t first = rule.model.layout.first;
      for_each_team<Kernel::threads, Shape.teams_per_multiprocessor>(
          label, tiles * divide_up(cells[2], depth), Kernel::scratch_size * int{sizeof(Real)},
          Kernel{now.data() + first, next.data() + first, rule, medium, extents_of({{}, part.low}),
                 extents_of({{}, part.high}), reaches, tiles_x, tiles_y, depth});
    };
    const Zones zones = zones_of(rule.model.layout.extents(), settings_.grid.sides_with_ghosts(),
                                 {kept_x, kept_y, Shape.steps});
    for (int pass = 0; pass < most / Shape.steps; ++pass) {
      halo_.fill_ghosts(now.data(), [&] { stream(zones.core); });
      for (const Box& part : zones.rim) stream(part);
      std::swap(now, next);
    }
    return most - most % Shape.steps;
  }

 private:
  StreamedMedium<Real> medium_for(const StepRule<Real>& rule) const {
    StreamedMedium<Real> medium{nullptr, {{rule.uniform, rule.uniform}, {}}, {}};
    if (table_.phases)
      medium = {table_.numbers.data() + rule.model.layout.first, *table_.phases, {}};
    for (int face = 0; face < face_count; ++face) {
      const Face& own = settings_.faces[face];
      for (int phase = 0; phase < 2; ++phase) {
        medium.face_cells[face][phase] = face_cell_of(
            own.kind, own.given({}, 0), own.transfer({}, 0),
            medium.phases.within[phase].exchanges[face], settings_.grid.spacing[axis_of(face)],
            static_cast<double>(rule.model.datum));
      }
    }
    return medium;
  }

  const Settings& settings_;
  const StencilTable<Real>& table_;
  Exchange halo_;
};

}  // namespace kernos::diffusion
