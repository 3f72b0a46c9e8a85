#include "kernos/run/app.hpp"

#include <fmt/format.h>

#include <iostream>

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/deck/limits.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/ranks/ranks.hpp"
#include "kernos/run/folder_lock.hpp"
#include "kernos/run/output_keys.hpp"

namespace kernos::run {
namespace {

enum ExitStatus { finished = 0, failed = 1, bad_input = 2, stopped = 3 };

struct Keys {
  const App& app;
  deck::Schema schema{};
  deck::Key<std::string> precision =
      schema.text({"precision",
                   app.has_half_precision ? "of storage and arithmetic; `half` computes in single"
                                          : "of storage and arithmetic",
                   "\"double\"", deck::Range::any,
                   app.has_half_precision ? std::vector<std::string>{"double", "single", "half"}
                                          : std::vector<std::string>{"double", "single"}});
  Builder build = app.declare_keys(schema);
  OutputKeys output{schema, app.has_snapshots};
};

Precision precision_named(const std::string& name) {
  if (name == "half") return Precision::float16;
  return name == "single" ? Precision::float32 : Precision::float64;
}

// Returns the device's free memory. --check also works where there is no GPU, as on a login node.
double start_runtime(std::optional<Runtime>& runtime, bool only_checking, Console& console) {
  try {
    ranks::together([&] { runtime.emplace(); });
  } catch (const std::runtime_error& error) {
    if (!only_checking) throw;
    console.warn(fmt::format("memory is not checked: {}", error.what()));
    return std::numeric_limits<double>::infinity();
  }
  return static_cast<double>(device_memory_available());
}

void introduce(const App& app, const Plan& plan, const std::string& device, Precision precision,
               int launched_ranks, Console& console) {
  console.print(fmt::format("{} {}: {}{}, {} precision", app.name, version(), backend_name(),
                            device, name_of(precision)));
  for (const std::string& line : plan.description) console.print("  " + line);
  if (ranks::count() > 1) {
    const Grid grid = plan.grid.value_or(Grid{});
    console.print(fmt::format(
        "  {} ranks{}", ranks::count(),
        plan.grid ? fmt::format(" as {}", fmt::join(leading(grid.ranks, grid), " x ")) : ""));
  }
  console.print(fmt::format("  {}, {} of memory{}", plan.count_steps(plan.steps),
                            io::format_bytes(ranks::maximum_of(plan.memory)),
                            ranks::count() > 1 ? " on each rank" : ""));
  for (const std::string& warning : plan.warnings) console.warn(warning);
  if (ranks::count() < launched_ranks) {
    console.warn(fmt::format("the grid is too small for {} ranks, so only {} work", launched_ranks,
                             ranks::count()));
  }
}

// Everything that can be wrong with the input shows before the first output is touched.
ExitStatus run_deck(const App& app, const Keys& keys, const CommandLine& given) {
  const Stopwatch since_start;
  const int launched_ranks = ranks::count();
  Console console(given.quiet);
  const auto implied = app.deck_for_data ? app.deck_for_data(given.deck) : std::nullopt;
  deck::Deck deck(keys.schema, given.deck, implied ? *implied : deck::read_deck_text(given.deck),
                  given.overrides, implied.has_value());
  const OutputFolder folder = keys.output.read_folder(deck, given);
  const Rhythm rhythm = keys.output.read_rhythm(deck);
  const Precision precision = precision_named(deck.get(keys.precision));
  const std::optional<double> wall_time = keys.output.read_wall_time(deck);
  std::optional<FolderLock> lock;
  if (!given.check) lock.emplace(folder);
  std::optional<Restart> restart;
  if (given.restart) restart = find_restart(given, app.name, folder, console);
  const Json* const saved = restart ? &restart->state.at("solver") : nullptr;

  std::optional<Runtime> runtime;  // outlives the simulation
  const std::unique_ptr<Simulation> simulation =
      keys.build(deck, {precision, folder.path(), saved, restart && restart->is_in_folder});
  deck.refuse_unread_keys();
  if (restart) refuse_changed_problem(deck, *restart);
  if (!given.check) refuse_overwriting(given, folder, restart);

  const Plan plan = simulation->plan(start_runtime(runtime, given.check, console));
  if (restart && restart->step() > plan.steps) {
    throw InputError(fmt::format(
        "{} is at step {}, past the deck's end at step {}; raise time.steps or time.end",
        restart->file.string(), restart->step(), plan.steps));
  }
  introduce(app, plan, runtime ? " on " + device_name() : "", precision, launched_ranks, console);
  if (!lock) return finished;

  simulation->start(restart ? restart->step() : 0);
  if (restart) {
    io::load_checkpoint(restart->file, simulation->state_fields(), plan.grid.value_or(Grid{}));
    console.print(fmt::format("  going on from {}", restart->file.string()));
  }
  const Report first_report = simulation->report(false);
  if (first_report.divergence) {
    throw InputError(
        fmt::format("{}: the initial state is unusable {}", given.deck, *first_report.divergence));
  }

  // Another run may have come and gone during the set-up.
  lock->claim();
  refuse_overwriting(given, folder, restart);
  StopRequests stop_requests(folder.stop_file(), since_start, wall_time);
  Recorder recorder(folder, {app.name, precision, deck.resolved()}, *simulation, plan, restart,
                    first_report);
  simulation->open_outputs();
  const Ending ending =
      run_loop(*simulation, plan, rhythm, restart, recorder, console, stop_requests);
  return ending == Ending::finished ? finished : stopped;
}

}  // namespace

int run_app(const App& app, int argc, const char* const* argv) noexcept {
  const ranks::Session session;
  try {
    const auto given = parse_command_line(app.name, app.summary, argc, argv);
    if (!given) return finished;
    const Keys keys{app};
    if (!given->keys) return run_deck(app, keys, *given);
    if (ranks::is_first()) std::cout << keys.schema.describe();
    return finished;
  } catch (const ranks::Idle&) {
    return finished;
  } catch (const std::exception& error) {
    const ExitStatus status =
        dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed;
    ranks::fail(fmt::format("error: {}\n", error.what()), status, status == bad_input);
    return status;
  }
}

void require_memory(const deck::Deck& deck, const std::string& key, double needed,
                    double available) {
  ranks::together([&] {
    if (needed <= available) return;
    deck.refuse(key,
                fmt::format("needs {} of memory{}, but {} is available; make it smaller (single "
                            "precision takes half of double)",
                            io::format_bytes(needed), ranks::count() > 1 ? " on each rank" : "",
                            io::format_bytes(available)));
  });
}

}  // namespace kernos::run
