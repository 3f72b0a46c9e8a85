#pragma once

#include "kernos/cases/unit_names.hpp"
#include "kernos/pairs/metric.hpp"

namespace kernos::pairs {

using deck::Key;
using deck::Range;

// The same for each set of points.
struct FileKeys {
  deck::Schema& schema;
  std::string table;
  std::string meaning;
  Key<std::vector<io::Input>> file = schema.files({table + ".file", meaning});
  Key<std::vector<std::string>> columns =
      schema.texts({table + ".columns",
                    "a table's coordinates, by name or number from 1; when absent x, y and z, or "
                    "else every column of numbers"});
  Key<bool> skip_missing = schema.boolean(
      {table + ".skip_missing", "leave out a table's rows that lack a coordinate", "false"});
  Key<std::string> decimal = schema.text({table + ".decimal",
                                          "a table's decimal mark; detected when absent",
                                          "",
                                          Range::any,
                                          {".", ","}});
  Key<bool> header = schema.boolean(
      {table + ".header",
       "whether a table's first row of numbers is its header; detected when absent"});
  Key<bool> comments = schema.boolean(
      {table + ".comments",
       "whether a table's rows that begin with # are comments; they are when absent"});
  Key<std::string> dataset =
      schema.text({table + ".dataset", "the array in an HDF5 file that holds several"});
  Key<io::Input> weights =
      schema.file({table + ".weights",
                   "each point's weight in a histogram or S(q): a column by name or number from 1, "
                   "`mass`, `charge`, or a file of one column"});
};

struct AtomKeys {
  deck::Schema& schema;
  std::string table;
  Key<io::Input> topology = schema.file(
      {table + ".topology", "a file that names the atoms; the trajectory's own when absent"});
  Key<std::string> select =
      schema.text({table + ".select", "chooses atoms, in chemfiles' language"});
  Key<std::string> centres =
      schema.text({table + ".centers",
                   "take the centres of mass of those that hold a chosen atom",
                   "",
                   Range::any,
                   {"residue", "molecule"}});
};

struct Keys {
  deck::Schema& schema;
  FileKeys points{schema, "points",
                  "a trajectory, an array or a table; several files, or a name with `*`, make one "
                  "trajectory; or give `points.random`"};
  AtomKeys point_atoms{schema, "points"};
  Key<std::string> species = schema.text({"points.species", "a table's column of species"});
  Key<std::int64_t> dimensions =
      schema.integer({"points.dimensions", "use only the first so many coordinates, of both sets",
                      "", Range::positive});
  Key<std::int64_t> random = schema.integer(
      {"points.random", "this many points, uniform in the unit cube", "", Range::not_negative});
  Key<std::int64_t> seed = schema.integer({"points.seed", "chooses the random points", "1"});
  Key<std::int64_t> start =
      schema.integer({"points.start", "the first frame, from 0", "0", Range::not_negative});
  Key<std::int64_t> stop =
      schema.integer({"points.stop", "stop before this frame", "", Range::positive});
  Key<std::int64_t> stride =
      schema.integer({"points.stride", "take every so many frames", "1", Range::positive});
  Key<std::vector<double>> box = schema.numbers(
      {"points.box",
       "the cell, in place of the file's: its lengths, those and three angles, or its vectors"},
      deck::Type::rows);
  Key<io::Input> boxes =
      schema.file({"points.boxes", "a table or an array with such a cell in a row for each frame"});
  Key<std::vector<bool>> periodic = schema.booleans(
      {"points.periodic", "whether the cell's vectors are periods; as the file says when absent"});
  FileKeys other{schema, "other",
                 "a second set; pairs then run from the first set to it; with only `other.select`, "
                 "it is from the first set's file"};
  AtomKeys other_atoms{schema, "other"};
  FileKeys randoms{
      schema, "randoms",
      "a survey's random catalogue; the histogram then gives the correlation function"};

  Key<std::string> metric = schema.text({"pairs.metric",
                                         "the distance, as in SciPy, or the angle on the sky",
                                         "\"euclidean\"",
                                         Range::any,
                                         {metric_names.begin(), metric_names.end()}});
  Key<double> power = schema.number({"pairs.p", "Minkowski's power", "", Range::positive});
  Key<std::vector<double>> weights = schema.numbers(
      {"pairs.w",
       "a weight for each coordinate; not for `seuclidean`, `mahalanobis` or `jensenshannon`", "",
       Range::not_negative});
  Key<std::vector<double>> variances = schema.numbers(
      {"pairs.V", "for `seuclidean`, each coordinate's variance; the frame's own when absent", "",
       Range::positive});
  Key<std::vector<double>> inverse_covariance = schema.numbers(
      {"pairs.VI", "for `mahalanobis`, the inverse of the covariance; the frame's own when absent"},
      deck::Type::rows);
  Key<std::string> exclude =
      schema.text({"pairs.exclude",
                   "leave out the pairs that are bonded, or within one of these",
                   "",
                   Range::any,
                   {"bonded", "residue", "molecule"}});
  Key<bool> matrix =
      schema.boolean({"pairs.matrix", "write every distance to `pairs.h5`", "false"});
  Key<std::string> layout = schema.text({"pairs.layout",
                                         "of one set's matrix",
                                         "\"condensed\"",
                                         Range::any,
                                         {"condensed", "square"}});
  Key<bool> statistics =
      schema.boolean({"pairs.statistics",
                      "find the closest and farthest pair and the mean distance; when absent, "
                      "unless a result below is asked for"});

  Key<std::int64_t> bins =
      schema.integer({"histogram.bins", "the number of bins", "200", Range::positive});
  Key<std::vector<double>> range = schema.numbers(
      {"histogram.range",
       "their [low, high), or just the high end; when absent, all that g(r) or the points allow",
       "", Range::not_negative},
      deck::Type::one_or_more);
  Key<std::string> scale = schema.text({"histogram.scale",
                                        "on which the bins are equal; `linear` when absent",
                                        "",
                                        Range::any,
                                        {"linear", "log"}});
  Key<std::vector<double>> edges = schema.numbers(
      {"histogram.edges", "the bins' edges, in place of those three", "", Range::not_negative});
  Key<std::int64_t> blocks = schema.integer(
      {"histogram.blocks", "give errors, from so many blocks of frames", "", Range::positive});
  Key<bool> rdf = schema.boolean(
      {"histogram.rdf", "give g(r); when absent, if the cell is periodic in every direction"});
  Key<bool> by_species = schema.boolean(
      {"histogram.species",
       "also count each pair of species; when absent, only with no deck and 2 to 8 species"});

  Key<double> cutoff =
      schema.number({"neighbors.cutoff", "find all pairs up to and including this distance", "",
                     Range::not_negative});
  Key<bool> list = schema.boolean(
      {"neighbors.list", "write those pairs, and not just each point's count", "true"});
  Key<std::int64_t> nearest = schema.integer(
      {"neighbors.k", "or find this many nearest to each point", "", Range::positive});

  Key<std::vector<double>> wave_range =
      schema.numbers({"structure_factor.range",
                      "of the wave number, as [low, high) or just the high end; when absent, up to "
                      "15 over the points' mean spacing",
                      "", Range::not_negative},
                     deck::Type::one_or_more);
  Key<std::int64_t> wave_bins =
      schema.integer({"structure_factor.bins", "the number of equal bins", "100", Range::positive});
  Key<std::int64_t> wave_blocks =
      schema.integer({"structure_factor.blocks", "give errors, from so many blocks of frames", "",
                      Range::positive});
  Key<bool> partials =
      schema.boolean({"structure_factor.species",
                      "also give each pair of species its part; when absent, with 2 to 8 species"});

  Key<double> linking_length =
      schema.number({"clusters.cutoff", "link points up to and including this distance", "",
                     Range::not_negative});
  Key<std::int64_t> least_points =
      schema.integer({"clusters.min_points",
                      "only a point with so many in range, itself among them, links others; above "
                      "1 this is DBSCAN",
                      "1", Range::positive});

  Key<std::string> length_unit = cases::unit_key(schema, "length", "nm");
};

}  // namespace kernos::pairs
