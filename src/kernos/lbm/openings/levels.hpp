// What all links of an opening share: its flow rate or its pressure. All is in lattice units, and a
// pressure is an excess of density.
#pragma once

#include "kernos/lbm/units.hpp"

namespace kernos::lbm {

struct OpeningState {
  using Whole = unsigned long long;  // NOLINT(*-runtime-int): the type that GPUs add atomically
  static constexpr double whole_scale = 0x1p44;

  OpeningKind kind;
  bool is_by_link;  // its formulas are evaluated at each link
  bool varies;
  std::array<std::span<const Instruction>, 3> programs;
  double admittance;  // how much less flows out in a step, for each unit of its level
  double near_resistance, far_resistance, compliance;

  // A flow rate that leads out takes the pressure that gives it, and leaves the profile to the
  // flow.
  bool drains = false;
  double level = 0;
  double held = 0;    // the pressure in a Windkessel's compliance
  double inflow = 0;  // through a pressure, of late
  Whole outflow = 0;  // if the level were 0. Whole numbers add up the same in any order.

  KERNOS_INLINE bool sets_pressure() const { return kind >= OpeningKind::pressure; }
  KERNOS_INLINE bool acts_by_pressure() const { return sets_pressure() || drains; }
  KERNOS_INLINE double free_outflow() const {
    return static_cast<double>(static_cast<std::int64_t>(outflow)) / whole_scale;
  }
  // What a step's outflow adds to the held pressure, and to the opening's.
  KERNOS_INLINE double filling() const {
    return far_resistance / (compliance * far_resistance + 1);
  }
  KERNOS_INLINE double resistance() const { return near_resistance + filling(); }
};

// A pressure that all outlets share would only squeeze the lattice's fluid, which gives far more
// than a real one. So where no face holds a pressure, that part is kept out of it, as `common`.
struct OpeningLevels {
  OpeningState* openings;
  int count;
  double* common;  // null if none is kept out
  Units units;
  double flow_unit;
  double memory;  // in steps, of the inflows

  // A Windkessel's pressure and flow are solved for together, which is stable at any resistance.
  KERNOS_INLINE void set(double time) const {
    double weighted = 0;
    double weights = 0;
    for (int k = 0; k < count; ++k) {
      OpeningState& own = openings[k];
      const double value = own.is_by_link ? 0 : evaluate(own.programs[0], {}, time);
      if (!own.sets_pressure()) {
        own.drains = value < 0;
        own.level = value / flow_unit;
        if (own.drains) own.level = (own.free_outflow() + own.level) / own.admittance;
        own.outflow = 0;
        continue;
      }
      const double given = own.is_by_link ? 0 : units.excess_density(value);
      own.held += (given - own.held) / (own.compliance * own.far_resistance + 1);
      own.level = own.held + own.resistance() * own.free_outflow();
      const double weight = own.admittance / (1 + own.admittance * own.resistance());
      weighted += weight * own.level;
      weights += weight;
    }
    if (common != nullptr) *common = weighted / weights;
    for (int k = 0; k < count; ++k) {
      OpeningState& own = openings[k];
      if (!own.sets_pressure()) continue;
      own.level =
          (own.level - (common != nullptr ? *common : 0)) / (1 + own.admittance * own.resistance());
      const double inflow = own.admittance * own.level - own.free_outflow();
      own.held -= own.filling() * inflow;
      own.inflow += (inflow - own.inflow) / memory;
      own.outflow = 0;
    }
  }
};

// Between a pressure at which fluid enters and a flow that is given, sound would grow if the first
// followed the inflow at once. So there it follows only after sound has gone to and fro a few
// times.
inline double inflow_memory(const Settings& settings) {
  const bool gives_flow = std::ranges::count(settings.faces, FaceKind::velocity, &Face::kind) > 0 ||
                          !std::ranges::all_of(settings.openings, &Opening::sets_pressure);
  return gives_flow ? 8 * static_cast<double>(std::ranges::max(settings.grid.cells)) : 1;
}

}  // namespace kernos::lbm
