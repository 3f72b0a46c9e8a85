// An even and an odd step in one launch, which moves the populations through a GPU's memory once.
// Where something happens between the two, the odd step is held back for a launch of its own.
#pragma once

#include "kernos/device/paired_sweeps.hpp"
#include "kernos/lbm/boundaries/bodies.hpp"
#include "kernos/lbm/steps/step.hpp"

namespace kernos::lbm {

// Those at bodies, absorbers and faces that change, and the rows whose neighbours come a whole
// sweep later because the box wraps around.
inline HeldWarps warps_to_hold(const PairedTiles& tiles, const Settings& settings,
                               const Layout& layout, const Links& links) {
  HeldWarps held(tiles);
  const auto hold = [&](const Box& cells) { held.hold(shifted(cells, negated(layout.corner))); };
  for (int face = 0; face < face_count; ++face) {
    if (axis_of(face) > 0 && layout.wrapping_axes()[axis_of(face)])
      hold(settings.grid.layer_on(face));
    if (!settings.is_driven(face)) continue;
    if (settings.faces[face].varies_in_time()) hold(settings.grid.cells_on(face));
    hold(settings.absorbing_layer(face));
  }
  for (const Box& cells : links.swept) hold(cells);
  for (const Link& link : links.list) {
    for (const std::uint32_t offset : {link.fluid, link.solid, link.behind})
      hold({layout.cell_at(offset), shifted(layout.cell_at(offset), {1, 1, 1})});
  }
  return held;
}

// Empty where single steps are as fast.
template <bool HasDrivenFaces, class Lattice, class Real, class Rule>
Stepper::Pair paired_steps(const Settings& settings, const Links& links,
                           const FlowView<Lattice, Real>& flow, const Rule& rule) {
  static const std::string label = "kernos::lbm::paired_steps";
  using Even = StepKernel<Lattice, Real, Rule, Width::full, Phase::even, HasDrivenFaces>;
  using Odd = StepKernel<Lattice, Real, Rule, Width::full, Phase::odd, HasDrivenFaces>;
  // Timed on an H100. More threads would spill their registers, and more spacing the cache.
  constexpr bool is_single = sizeof(Real) == 4;
  constexpr int threads = is_single ? 256 : 128;
  constexpr int teams = (is_single ? 2 : 3) * (Lattice::dimensions == 2 ? 2 : 1);
  const int spacing = teams * multiprocessors() / (is_single ? 1 : 2);

  const Box core = dense_zones(settings.grid).core;
  // The slow rims of a cut along x need each step's core to hide their messages behind.
  if (core.extent(0) < settings.grid.owned.extent(0)) return {};
  // A smaller box stays in the cache anyway. With a link for every fourth cell, most are held.
  if (core.size() * Lattice::size * sizeof(Real) < 32 << 20 ||
      4 * std::ssize(links.list) > core.size())
    return {};
  const PairedTiles tiles(core, threads, spacing);
  const HeldWarps held = warps_to_hold(tiles, settings, flow.layout(), links);
  const Array<Extents> later = to_device("kernos::lbm::held_cells", held.first_cells());
  const std::int64_t held_threads = PairedTiles::warp * std::ssize(later);
  if (std::int64_t{tiles.positions} * threads + held_threads > core.size() * 3 / 2) return {};

  const Array<std::uint8_t> bits = to_device("kernos::lbm::held_warps", held.bits());
  // The tickets have a cache line to themselves.
  const Array<unsigned> counters =
      allocate_zeros<unsigned>("kernos::lbm::counters", 32 + tiles.counts[1] * tiles.counts[2]);
  const Odd odd{flow.populations, rule, flow.faces};
  PairedSweeps<Even, Odd, threads> sweeps{{flow.populations, rule, flow.faces},
                                          odd,
                                          tiles,
                                          bits.data(),
                                          counters.data(),
                                          counters.data() + 32};
  return {[sweeps, bits, counters]() mutable { sweeps.template run<teams>(label); },
          [odd, later, held_threads, high = tiles.high] {
            for_each_index(label, held_threads, HeldSweep<Odd>{odd, high, later.data()});
          }};
}

}  // namespace kernos::lbm
