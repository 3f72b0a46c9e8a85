#include "kernos/diffusion/steps/step_choice.hpp"

#include "kernos/device/runtime.hpp"

namespace kernos::diffusion {

std::optional<PhaseLabels> two_phases_of(const Medium& medium) {
  if (!medium.labels || medium.is_uniform() || medium.has_fields() || medium.has_sources() ||
      medium.has_decay())
    return std::nullopt;
  const auto properties_of = [&](int label) {
    const Material& own = medium.materials[label];
    return std::array{Medium::conductivity(own, 0), Medium::conductivity(own, 1),
                      Medium::conductivity(own, 2), Medium::capacity(own)};
  };
  PhaseLabels phases;
  std::vector<std::array<double, 4>> seen;
  for (int label = 0; label < std::ssize(medium.materials); ++label) {
    if (medium.labels->cells_with(label) == 0) continue;
    const auto phase = std::ranges::find(seen, properties_of(label)) - seen.begin();
    if (phase == 2) return std::nullopt;
    if (phase == std::ssize(seen)) seen.push_back(properties_of(label));
    phases.examples[phase] = label;
    phases.is_second[label] = phase == 1;
  }
  return phases;
}

bool streams_steps(const Settings& settings) {
  const Grid& grid = settings.grid;
  if (!backend_is_gpu() || settings.method != Method::explicit_steps || settings.advection ||
      settings.medium.network || settings.has_laws())
    return false;
  for (int face = 0; face < face_count; ++face) {
    const Face& own = settings.faces[face];
    if (settings.is_driven(face) && !(own.given.is_constant() && own.transfer.is_constant()))
      return false;
  }
  const auto extent = [&](int axis) { return grid.cells[axis] / grid.ranks[axis]; };
  // Smaller boxes leave too much of the tiles idle. Offsets in a plane have 32 bits.
  return std::min({extent(0), extent(1), extent(2)}) >= 96 &&
         extent(0) * extent(1) <= most_cells_per_axis && settings.medium.has_constant_sources() &&
         (settings.medium.is_uniform() || two_phases_of(settings.medium));
}

}  // namespace kernos::diffusion
