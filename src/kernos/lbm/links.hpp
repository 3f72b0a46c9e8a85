// The links that lead from a fluid cell into a body.
#pragma once

#include <vector>

#include "kernos/core/layout.hpp"
#include "kernos/geometry/labels.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

struct Link {
  std::uint32_t fluid;  // offsets in the layout
  std::uint32_t solid;
  std::uint8_t direction;
  std::array<std::int8_t, 3> velocity;
};

struct Links {
  std::vector<Link> list;                // by body, then direction, then cell
  std::vector<std::int64_t> body_start;  // where each body's links begin, and the end
};

// Those of the owned fluid cells.
Links find_links(const Settings& settings, const geometry::Labels& labels);

}  // namespace kernos::lbm
