// What a solver's case gives the loop.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "kernos/cases/fields/fields.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/core/sketch.hpp"
#include "kernos/deck/deck.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/output_folder.hpp"
#include "kernos/output/surface_file.hpp"

namespace kernos::cases {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

// Without the search for the key that would make thousands of entries slow. It must be new.
inline void append(Json& object, const std::string& key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

// What a run is given besides its deck.
struct Context {
  Precision precision;
  std::optional<io::OutputFolder> folder;  // of the results
  const Json* saved;                       // what Simulation::save gave, when a run goes on
  bool continues_folder;                   // the checkpoint is one of this folder's
  std::int64_t first_step = 0;
  std::string saved_deck{};  // of the checkpoint's run, resolved
  // Hears of each iteration of a solve that may be cut short, and throws to do so. May be empty.
  std::function<void(std::int64_t)> watch_solve{};

  // Whether the run is new, or its checkpoint says that.
  bool began_with(const char* name) const { return saved == nullptr || saved->value(name, false); }
};

struct Plan {
  std::int64_t steps = 0;
  std::optional<double> steady;   // the distance from the steady state that ends the run early
  std::int64_t driven_until = 0;  // no state before this step is steady, however still it is
  double memory = 0;              // on the device, in bytes
  double work_per_step = 0;       // in what `rate_unit` counts each second
  std::string rate_unit;
  std::optional<Grid> grid;  // of the fields, if there are any
  Box snapshot_cells;
  double dt = 0;
  bool steps_are_solves = false;  // each is reported, and the state before the first is no result
  std::vector<std::string> description;
  std::vector<std::string> warnings;
  Json derived = Json::object();  // goes into the summary

  // Any other steps are the pieces of one job, and there are no more of them.
  bool steps_in_time() const { return grid && !steps_are_solves; }

  std::string count_steps(std::int64_t count) const {
    return std::to_string(count)
        .append(steps_are_solves ? " solve" : " step")
        .append(count == 1 ? "" : "s");
  }
};

struct Report {
  std::vector<io::Column> columns;
  std::optional<std::string> line;              // for the console, in place of the columns
  std::vector<std::string> conclusions;         // printed if the run ends with this report
  Json results = Json::object();                // goes into the summary
  std::optional<std::string> divergence;        // where the run went wrong, and what may help
  std::map<std::string, std::string> warnings;  // by kind; a run gives only the first of each
  bool is_steady = false;                       // the run has ended with it for that reason
};

class Simulation {
 public:
  virtual ~Simulation() = default;

  // Refuses a deck that does not say when to end. Such a one can still be stepped.
  virtual void require_end() const {}

  // Finishes checking the input, without a device. Refuses a job that needs more memory.
  virtual Plan plan(double memory_available) = 0;

  // Takes the device's memory. After a restart the state's fields are written next.
  virtual void start(std::int64_t step) = 0;

  // Called once the output folder may be written to.
  virtual void open_outputs() {}

  virtual void advance(std::int64_t steps) = 0;
  virtual Report report() = 0;
  // Of each field that time.steady watches. The last entry measures the field's own variation.
  virtual std::vector<Sketch> sketches() { return {Sketch{}}; }
  virtual std::vector<FieldAccess> snapshot_fields() { return {}; }
  // That goes with a snapshot. Only the first rank's need be filled in.
  virtual std::optional<io::Surface> surface() { return {}; }

  // For a program, on one rank.
  virtual std::unique_ptr<Fields> fields() = 0;

  // The present state at a glance, as the bytes of a PNG file. Empty if there is none.
  virtual std::string picture() = 0;
  // The same for the bodies as the grid has them. It needs no start.
  virtual std::string draw_bodies() const { return {}; }

  // The state: fields, and the rest.
  virtual std::vector<FieldAccess> state_fields() { return {}; }
  virtual std::vector<FieldAccess> restored_fields() { return state_fields(); }
  virtual Json save() { return Json::object(); }

  // Adds to the latest report's results what only a summary needs.
  virtual void complete(Json& /*results*/) const {}

  // Adds to the last report what can only be judged at the end.
  virtual void conclude(Report& /*report*/) {}

  // Writes what is due at the end. The history is null on all ranks but the first.
  virtual void finish(const io::History* history) = 0;
};

// Refuses the key that sets the job's size, unless `needed` bytes fit.
void require_memory(const deck::Deck& deck, const std::string& key, double needed,
                    double available);

}  // namespace kernos::cases
