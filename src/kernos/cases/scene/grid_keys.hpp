// The keys that the grid solvers share: domain, time and probes.
#pragma once

#include <functional>

#include "kernos/core/grid.hpp"
#include "kernos/deck/deck.hpp"

namespace kernos::deck {

struct DomainKeys {
  Schema& schema;
  Key<std::vector<std::int64_t>> cells = schema.integers(
      {"domain.cells", "cells along x, y and z; the count of entries sets the dimensions", "",
       Range::positive});
  Key<std::vector<double>> spacing = schema.numbers(
      {"domain.spacing", "the size of a cell", "1", Range::positive}, Type::per_axis);
  Key<std::vector<double>> origin =
      schema.numbers({"domain.origin", "the domain's low corner", "0"}, Type::per_axis);
  Key<std::vector<std::int64_t>> ranks = schema.integers(
      {"domain.ranks", "the MPI ranks along each axis; chosen when absent", "", Range::positive});
};

struct TimeKeys {
  Schema& schema;
  Key<std::int64_t> steps =
      schema.integer({"time.steps", "stop after this many steps", "", Range::not_negative});
  Key<double> end = schema.number(
      {"time.end", "stop at the first step at or after this time", "", Range::not_negative});
  Key<double> steady = schema.number(
      {"time.steady", "stop early once the field's relative change per report stays below this", "",
       Range::positive});
};

struct ProbeKeys {
  Schema& schema;
  Key<std::string> name = schema.text({"probe.*.name", "the probe's name in reports"});
  Key<std::vector<double>> at =
      schema.numbers({"probe.*.at", "its position, which may lie on a face or a wall"});
};

struct ProbeList {
  std::vector<std::string> names;
  std::vector<Vector3> points;
};

// `face_type` is the solver's key "boundary.*.type", which tells the periodic axes. Returns this
// rank's share, or throws ranks::Idle if the grid is too small to give it one.
Grid read_grid(Deck& deck, const DomainKeys& keys, const Key<std::string>& face_type,
               const std::vector<std::int64_t>& image_cells = {});

std::int64_t read_step_count(Deck& deck, const TimeKeys& keys, double dt);

// A point in the domain or on its faces.
Vector3 read_position(Deck& deck, const Key<std::vector<double>>& key, const Grid& grid);

ProbeList read_probes(Deck& deck, const ProbeKeys& keys, const Grid& grid);

// The name of each entry of a list, all different. One without gets `stem` and its number from 1.
std::vector<std::string> read_names(Deck& deck, const Key<std::string>& name,
                                    std::string_view stem);

// One entry for each dimension. Any further ones, up to three, must be 0.
Vector3 read_vector(Deck& deck, const Key<std::vector<double>>& key, int dimensions);
VectorFormula read_vector(Deck& deck, const Key<std::vector<Formula>>& key, int dimensions);

// The same, or one number for all.
Vector3 read_per_axis(Deck& deck, const Key<std::vector<double>>& key, int dimensions);

struct ValueRange {
  double least;
  double greatest;
};

// Tries a formula on a face, or in the volume, at times up to `end`, and refuses the key if it is
// not finite.
ValueRange value_range(const Deck& deck, const std::string& path, const Formula& formula,
                       const Grid& grid, std::optional<int> face, double end,
                       const std::function<bool(const Index3&)>& applies_in = {});

// The same, for the value of largest size.
double peak_value(const Deck& deck, const std::string& path, const Formula& formula,
                  const Grid& grid, std::optional<int> face, double end);

}  // namespace kernos::deck
