#include "kernos/cases/scene/geometry_checks.hpp"

#include <fmt/ranges.h>

namespace kernos::cases {
namespace {

using geometry::Shared;

std::string describe(const geometry::Block& block, int dimensions) {
  return fmt::format("({:.4g}) to ({:.4g})",
                     fmt::join(block.low.begin(), block.low.begin() + dimensions, ", "),
                     fmt::join(block.high.begin(), block.high.begin() + dimensions, ", "));
}

// Infinite unless it is below a cell.
double thin_width(const geometry::Shape& shape, const Grid& grid) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  const auto if_below = [](double width, double spacing) {
    return width < spacing * (1 - 1e-9) ? width : unlimited;
  };
  double width = unlimited;
  if (const auto* box = std::get_if<geometry::Block>(&shape.form)) {
    for (int axis = 0; axis < grid.dimensions; ++axis)
      width = std::min(width, if_below(box->high[axis] - box->low[axis], grid.spacing[axis]));
    return width;
  }
  if (const auto* sphere = std::get_if<geometry::Sphere>(&shape.form)) {
    width = 2 * sphere->radius;
  } else if (const auto* cylinder = std::get_if<geometry::Cylinder>(&shape.form)) {
    width = std::min(2 * cylinder->radius, cylinder->length);
  } else if (const auto* packing = std::get_if<Shared<geometry::Packing>>(&shape.form)) {
    width = 2 * std::ranges::min((*packing)->spheres(), {}, &geometry::Sphere::radius).radius;
  }
  return if_below(width,
                  *std::max_element(grid.spacing.begin(), grid.spacing.begin() + grid.dimensions));
}

}  // namespace

std::string placement_advice(const geometry::Block& bounds, const Grid& grid, bool can_scale) {
  const geometry::Block domain{grid.origin,
                               plus(grid.origin, {grid.length(0), grid.length(1), grid.length(2)})};
  const int dimensions = can_scale ? 3 : grid.dimensions;
  const std::string places = fmt::format(
      "it spans {} and the domain {}", describe(bounds, dimensions), describe(domain, dimensions));
  const double ratio = std::ranges::max(minus(domain.high, domain.low)) /
                       std::ranges::max(minus(bounds.high, bounds.low));
  if (!can_scale || !std::isfinite(ratio) || (ratio > 0.5 && ratio < 100)) {
    return places +
           (can_scale ? "; check the units, translate and domain.origin" : "; check the units");
  }
  return fmt::format(
      "{}; check the units: multiplying its scale by {:g} would make it fit (millimetres to metres "
      "is 0.001)",
      places, std::pow(10, std::floor(std::log10(ratio) + 1e-9)));
}

void refuse_invisible_bodies(const deck::Deck& deck, const BodyList& bodies, const Grid& grid,
                             const geometry::Labels& labels,
                             const std::vector<bool>& has_thin_walls) {
  for (std::size_t k = 0; k < bodies.names.size(); ++k) {
    const geometry::Shape& shape = bodies.shapes[k];
    if (shape.moves) continue;
    const std::int64_t covered = labels.cells_with(static_cast<int>(k) + 1);
    const bool is_open = shape.mesh() != nullptr && !shape.mesh()->is_closed() &&
                         shape.mesh()->filling() == geometry::Filling::solid;
    const bool is_empty = covered == (shape.is_inverted ? grid.domain().size() : 0);
    const bool is_seen = covered > 0 || (k < has_thin_walls.size() && has_thin_walls[k]);
    if (is_seen && !(is_open && is_empty)) continue;
    const geometry::Block bounds = geometry::bounds_of(shape, grid);
    bool is_outside = false;
    for (int axis = 0; axis < 3; ++axis) {
      is_outside = is_outside || bounds.high[axis] <= grid.face_position(2 * axis) ||
                   bounds.low[axis] >= grid.face_position(2 * axis + 1);
    }
    const std::string advice = placement_advice(bounds, grid, shape.mesh() != nullptr);
    if (shape.is_inverted && covered == 0 && deck.has("domain.margin")) {
      deck.refuse(entry_path(k),
                  fmt::format("('{}') is inverted, and so needs a margin of a cell or more",
                              bodies.names[k]));
    }
    if (is_open && !is_outside) {
      deck.refuse(entry_path(k),
                  fmt::format("('{}') is an open mesh that encloses no cell; if it is a wall of no "
                              "thickness, set sheet = true. Otherwise {}",
                              bodies.names[k], advice));
    }
    deck.refuse(entry_path(k), is_outside ? fmt::format("('{}') lies outside the domain: {}",
                                                        bodies.names[k], advice)
                                          : fmt::format("('{}') covers no cell, being thinner than "
                                                        "one ({:g}), beside the domain or under "
                                                        "later entries: {}",
                                                        bodies.names[k], grid.spacing[0], advice));
  }
}

std::vector<std::string> find_thin_parts(const deck::Deck& deck, const BodyList& bodies,
                                         const Grid& grid, bool includes_meshes) {
  // Less than this is a sharp edge, such as any wing has.
  constexpr double notable_share = 0.005;
  std::vector<std::string> warnings;
  for (std::size_t k = 0; k < bodies.names.size(); ++k) {
    if (bodies.shapes[k].moves) continue;
    std::string extent;
    if (const geometry::Mesh* const mesh = bodies.shapes[k].mesh()) {
      const auto thin = includes_meshes ? mesh->thin_part() : std::nullopt;
      if (!thin || thin->share_of_area < notable_share) continue;
      extent = fmt::format("under {:.2g}% of its surface, as near ({:.4g})",
                           100 * thin->share_of_area, fmt::join(thin->near, ", "));
    } else {
      const double width = thin_width(bodies.shapes[k], grid);
      if (std::isinf(width)) continue;
      extent = fmt::format("at {:.3g}", width);
    }
    warnings.push_back(fmt::format(
        "{} ('{}') is thinner than a cell {}; that part may leak or vanish, so refine the grid",
        deck.quote(entry_path(k)), bodies.names[k], extent));
  }
  return warnings;
}

}  // namespace kernos::cases
