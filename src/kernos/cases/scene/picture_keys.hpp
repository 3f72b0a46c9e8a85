// The pictures of a field on a grid: whether to draw them, where to cut, and in what units.
#pragma once

#include "kernos/cases/unit_names.hpp"
#include "kernos/output/plots/slice_picture.hpp"

namespace kernos::cases {

struct Pictures {
  io::SlicePicture slice;  // with no title or quantity yet
  UnitNames units;
};

struct PictureKeys {
  deck::Schema& schema;
  std::string curves;  // the solver's other picture
  deck::Key<bool> wanted = schema.boolean(
      {"output.pictures", "draw `slice.png` and `" + curves + "` at the end", "true"});
  deck::Key<std::string> normal = schema.text({"output.slice.normal",
                                               "in 3D, the axis that the slice cuts; usually z",
                                               "",
                                               deck::Range::any,
                                               {"x", "y", "z"}});
  deck::Key<double> at =
      schema.number({"output.slice.at", "where on that axis; the middle when absent"});
  deck::Key<std::string> length_unit = unit_key(schema, "length", "m");
  deck::Key<std::string> time_unit = unit_key(schema, "time", "s");

  // Nothing if no pictures are wanted.
  std::optional<Pictures> read(deck::Deck& deck, const Grid& grid, int usual_normal = 2) const;
};

}  // namespace kernos::cases
