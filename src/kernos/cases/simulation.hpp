// What a solver's case gives the loop.
#pragma once

#include <nlohmann/json.hpp>

#include "kernos/cases/fields/fields.hpp"
#include "kernos/core/field_access.hpp"
#include "kernos/core/grid.hpp"
#include "kernos/core/precision.hpp"
#include "kernos/core/sketch.hpp"
#include "kernos/deck/deck.hpp"
#include "kernos/output/history.hpp"
#include "kernos/output/output_folder.hpp"

namespace kernos::cases {

using Json = nlohmann::ordered_json;

inline Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

// What a run is given besides its deck.
struct Context {
  Precision precision;
  std::optional<io::OutputFolder> folder;  // of the results
  const Json* saved;                       // what Simulation::save gave, when a run goes on
  bool continues_folder;                   // the checkpoint is one of this folder's
};

struct Plan {
  std::int64_t steps = 0;
  std::optional<double> steady;  // the relative change per report that ends the run early
  double memory = 0;             // on the device, in bytes
  double work_per_step = 0;      // in what `rate_unit` counts each second
  std::string rate_unit;
  std::optional<Grid> grid;  // of the fields, if there are any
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
  std::optional<std::string> line;       // for the console, in place of the columns
  std::vector<std::string> conclusions;  // printed if the run ends with this report
  Json results = Json::object();         // goes into the summary
  Sketch sketch{};
  std::optional<std::string> divergence;  // where the run went wrong, and what may help
  std::optional<std::string> warning;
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
  virtual Report report(bool with_sketch) = 0;
  virtual std::vector<FieldAccess> snapshot_fields() { return {}; }

  // For a program, on one rank.
  virtual std::unique_ptr<Fields> fields() = 0;

  // The state: fields, and the rest.
  virtual std::vector<FieldAccess> state_fields() { return {}; }
  virtual Json save() { return Json::object(); }

  // Adds what has been gathered over many steps to a report's results.
  virtual void add_statistics(Json& /*results*/) const {}

  // Writes what is due at the end. The history is null on all ranks but the first.
  virtual void finish(const io::History* history) = 0;
};

// Refuses the key that sets the job's size, unless `needed` bytes fit.
void require_memory(const deck::Deck& deck, const std::string& key, double needed,
                    double available);

}  // namespace kernos::cases
