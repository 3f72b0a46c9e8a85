#pragma once

#include "kernos/deck/deck.hpp"

namespace kernos::pairs {

using deck::Key;
using deck::Range;

struct Keys {
  deck::Schema& schema;
  Key<std::string> file = schema.path(
      {"points.file", "an `.xyz` file or a table of text such as CSV; or give `points.random`"});
  Key<std::vector<std::string>> columns = schema.texts(
      {"points.columns",
       "a table's coordinates, by name or number from 1; when absent x, y and z, or else every "
       "column of numbers"});
  Key<bool> skip_missing = schema.boolean(
      {"points.skip_missing", "leave out a table's rows that lack a coordinate", "false"});
  Key<std::string> decimal = schema.text({"points.decimal",
                                          "a table's decimal mark; detected when absent",
                                          "",
                                          Range::any,
                                          {".", ","}});
  Key<bool> periodic =
      schema.boolean({"points.periodic",
                      "`false` accepts an XYZ file that has a `Lattice`, and ignores its cell"});
  Key<std::int64_t> random = schema.integer(
      {"points.random", "this many points, uniform in the unit cube", "", Range::not_negative});
  Key<std::int64_t> seed = schema.integer({"points.seed", "chooses the random points", "1"});

  Key<std::string> metric =
      schema.text({"pairs.metric", "the distance", "\"euclidean\"", Range::any, {"euclidean"}});
  Key<bool> matrix = schema.boolean(
      {"pairs.matrix", "write every distance to `pairs.h5`, in SciPy's order", "false"});
  Key<bool> statistics =
      schema.boolean({"pairs.statistics", "report the least, greatest and mean distance", "true"});
};

}  // namespace kernos::pairs
