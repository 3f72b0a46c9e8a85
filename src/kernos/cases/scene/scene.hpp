// What flow and diffusion share: the domain, its faces, the bodies, the probes and the time.
#pragma once

#include "kernos/cases/scene/geometry_keys.hpp"
#include "kernos/cases/scene/waveforms.hpp"

namespace kernos::cases {

struct TimeKeys {
  deck::Schema& schema;
  Key<std::int64_t> steps =
      schema.integer({"time.steps", "stop after this many steps", "", Range::not_negative});
  Key<double> end = schema.number(
      {"time.end", "stop at the first step at or after this time", "", Range::not_negative});
  Key<double> steady = schema.number(
      {"time.steady",
       "stop early once the field is this close to its steady state, relative to its variation", "",
       Range::positive});
};

struct ProbeKeys {
  deck::Schema& schema;
  Key<std::string> name = schema.text({"probe.*.name", "the probe's name in reports"});
  Key<std::vector<double>> at =
      schema.numbers({"probe.*.at", "its position, which may lie on a face or a wall"});
};

struct SceneKeys {
  deck::Schema& schema;
  std::vector<std::string> face_types;  // that the solver knows; the first is the default
  bool is_for_flow = false;
  DomainKeys domain{schema};
  Key<std::string> face_type =
      schema.text({"boundary.*.type", "the condition on a face: `xmin`, `xmax` ... `zmax`",
                   '"' + face_types[0] + '"', Range::any, face_types});
  GeometryKeys geometry{schema, is_for_flow};
  TimeKeys time{schema};
  ProbeKeys probes{schema};
  WaveformKeys waveforms{schema};
  Key<std::vector<double>> region_min = schema.numbers(
      {"output.region.min", "snapshots hold only the cells from this corner of a box"});
  Key<std::vector<double>> region_max = schema.numbers(
      {"output.region.max", "to this one; with one coordinate the same in both, a plane"});
};

struct ProbeList {
  std::vector<std::string> names;
  std::vector<Vector3> points;

  // More would drown the console. The history has them all.
  bool are_logged() const { return names.size() <= 10; }
};

struct Duration {
  std::optional<std::int64_t> steps;
  std::optional<double> end;
  std::optional<double> steady;

  bool has_end() const { return steps || end; }
  void require_end(const deck::Deck& deck) const;
  // To whichever comes first; 0 if neither is given.
  std::int64_t step_count(const deck::Deck& deck, double dt) const;
};

struct Scene {
  Grid grid;
  std::array<std::string, face_count> face_types;  // empty where the domain has no such axis
  BodyList bodies;
  ProbeList probes;
  Duration duration;
  Box snapshot_cells;
  bool is_fitted = false;    // the grid, around the bodies
  bool has_spacing = false;  // and not just the default of 1
  // If the spacing is that of an image's header: its unit, or nothing where the header has none.
  std::optional<std::string> header_unit;
};

// `sheets` is what the solver makes of a sheet.
Scene read_scene(deck::Deck& deck, const SceneKeys& keys, geometry::Filling sheets);

}  // namespace kernos::cases
