#include "kernos/cases/scene/picture_keys.hpp"

namespace kernos::cases {

std::optional<Pictures> PictureKeys::read(deck::Deck& deck, const Grid& grid,
                                          int usual_normal) const {
  Pictures pictures;
  auto& [slice, units] = pictures;
  slice.length_unit = units.length = deck.find(length_unit).value_or(units.length);
  units.time = deck.find(time_unit).value_or(units.time);
  if (grid.dimensions == 3) {
    const std::optional<std::string> given = deck.find(normal);
    const int axis = slice.normal = given ? given->front() - 'x' : usual_normal;
    const double middle = grid.origin[axis] + grid.length(axis) / 2;
    const double depth = deck.find(at).value_or(middle) - grid.origin[axis];
    if (depth < 0 || depth > grid.length(axis) * (1 + 1e-9))
      deck.refuse(at.path, "lies outside the domain; move it in");
    slice.layer =
        std::min(static_cast<std::int64_t>(depth / grid.spacing[axis]), grid.cells[axis] - 1);
  }
  return deck.get(wanted) ? std::optional(pictures) : std::nullopt;
}

}  // namespace kernos::cases
