// Where the picture of a 3D field is cut.
#pragma once

#include "kernos/deck/deck.hpp"
#include "kernos/output/plots/slice_picture.hpp"

namespace kernos::run {

struct SliceKeys {
  deck::Schema& schema;
  deck::Key<std::string> normal = schema.text({"output.slice.normal",
                                               "in 3D, the axis that the slice cuts; usually z",
                                               "",
                                               deck::Range::any,
                                               {"x", "y", "z"}});
  deck::Key<double> at =
      schema.number({"output.slice.at", "where on that axis; the middle when absent"});

  // With no title yet.
  SlicePicture read(deck::Deck& deck, const Grid& grid, int usual_normal = 2) const {
    SlicePicture slice;
    if (grid.dimensions < 3) return slice;
    const std::optional<std::string> given = deck.find(normal);
    const int axis = slice.normal = given ? given->front() - 'x' : usual_normal;
    const double middle = grid.origin[axis] + grid.length(axis) / 2;
    const double depth = deck.find(at).value_or(middle) - grid.origin[axis];
    if (depth < 0 || depth > grid.length(axis) * (1 + 1e-9))
      deck.refuse(at.path, "lies outside the domain; move it in");
    slice.layer =
        std::min(static_cast<std::int64_t>(depth / grid.spacing[axis]), grid.cells[axis] - 1);
    return slice;
  }
};

}  // namespace kernos::run
