#include "kernos/lbm/moving/parts.hpp"

namespace kernos::lbm {

Obstacles::Obstacles(const Settings& settings, LinksFor use)
    : labels(settings.grid, settings.shapes()), links(find_links(settings, labels, use)) {
  if (settings.has_moving_bodies()) moving = std::make_shared<const MovingParts>(settings, *this);
}

}  // namespace kernos::lbm
