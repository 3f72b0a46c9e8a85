// The results that a deck asks for beyond reports and plain snapshots.
#pragma once

#include "kernos/cases/scene/picture_keys.hpp"
#include "kernos/cases/scene/values.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

using deck::Key;
using deck::Range;

struct OutputKeys {
  deck::Schema& schema;
  Key<double> average_start = schema.number(
      {"average.start",
       "when the window for means, peaks and the Strouhal number opens; it lasts to the end", "",
       Range::not_negative});
  Key<std::int64_t> average_every =
      schema.integer({"average.every", "steps between its samples", "20", Range::positive});
  Key<bool> average_fields = schema.boolean(
      {"average.fields", "also average velocity and pressure, for 32 bytes a cell", "true"});

  Key<bool> average_stresses =
      schema.boolean({"average.reynolds_stress", "and the Reynolds stresses, for 48 more"});
  Key<std::string> line_name = schema.text({"line.*.name", "a line's name in `lines.csv`"});
  Key<std::vector<double>> line_from = schema.numbers({"line.*.from", "its start"});
  Key<std::vector<double>> line_to = schema.numbers({"line.*.to", "its end"});
  Key<std::int64_t> line_points = schema.integer(
      {"line.*.points", "its samples; two for each cell when absent", "", Range::positive});

  Key<bool> vorticity =
      schema.boolean({"output.vorticity", "put the vorticity into snapshots", "false"});
  Key<bool> q_criterion = schema.boolean({"output.q_criterion", "and the Q-criterion", "false"});
  Key<bool> surfaces = schema.boolean(
      {"output.surfaces",
       "measure and write the surfaces of bodies at rest; when absent, all but those of "
       "images and `spheres`"});
  cases::PictureKeys pictures{schema, "forces.png"};
  Key<std::string> mass_unit = cases::unit_key(schema, "mass", "kg");
  Key<std::string> slice_field =
      schema.text({"output.slice.field",
                   "what the slice shows; when absent the speed, or of two fluids the fraction",
                   "",
                   Range::any,
                   {"speed", "pressure", "vorticity", "temperature", "fraction"}});
};

struct Sampling {
  std::int64_t first_step;
  std::int64_t every;
};

struct Line {
  std::string name;
  std::vector<Vector3> points;
};

struct OutputsWanted {
  std::optional<Sampling> sampling;
  std::vector<Line> lines;
  std::optional<cases::Pictures> pictures;
  bool wants_vorticity = false;
  bool wants_q_criterion = false;
  std::vector<bool> wants_surface{};  // by body
};

std::optional<cases::Pictures> read_pictures(deck::Deck& deck, const OutputKeys& keys,
                                             const Grid& grid, int usual_normal = 2);

// Also tells the settings whether fields are averaged.
OutputsWanted read_outputs(deck::Deck& deck, const OutputKeys& keys, Settings& settings);

}  // namespace kernos::lbm
