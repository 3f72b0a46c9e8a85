// The links that need more than a still wall: through slip faces, sliding walls, inlets and
// outlets. They are found on the host.
#pragma once

#include "kernos/lbm/solver.hpp"
#include "kernos/lbm/two_fluids/settings.hpp"

namespace kernos::two_fluids {

struct GateLink {
  // Rising in rank, for a link that leaves through two faces.
  enum class Kind : std::uint8_t { slip, pressure, wall, sliding, velocity, flow_rate };

  std::uint32_t fluid;   // offsets in the dense layout
  std::uint32_t source;  // the cell whose image lies at the link's end
  std::array<std::int8_t, 3> direction;
  std::uint8_t mirrored;  // the axes of slip faces that it crosses, as bits
  Kind kind;
  int gate;
};

// What it takes to work out a link's given value.
struct GatePoint {
  Vector3 at;
  double share;  // of a flow rate, as a speed along the link
};

// The links of one cell that no label shows to be closed, as bits.
struct CutCell {
  Index3 cell;
  std::uint32_t thin = 0, opening = 0;
  int body = -1;  // of a thin wall
};

struct GateLinks {
  std::vector<GateLink> links;  // by cell
  std::vector<GatePoint> points;
  std::vector<std::uint32_t> starts;  // of each cell's, and their end
  std::vector<CutCell> cut_cells;

  GateLinks(const lbm::Settings& settings, const lbm::Obstacles& obstacles);
};

}  // namespace kernos::two_fluids
