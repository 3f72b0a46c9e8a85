#include "kernos/api/case.hpp"

#include <fmt/ranges.h>

#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/device/runtime.hpp"
#include "kernos/output/checkpoint.hpp"
#include "kernos/ranks/ranks.hpp"
#include "kernos/run/overwrite_guard.hpp"
#include "kernos/run/run_keys.hpp"
#include "kernos/run/version.hpp"

namespace kernos {
namespace {

// Puts the deck that a data file stands for in its place.
DeckSource with_implied_deck(const cases::Kind& kind, DeckSource source) {
  if (source.text || source.tree || !kind.deck_for_data) return source;
  source.text = kind.deck_for_data(source.file);
  source.is_implied = source.text.has_value();
  return source;
}

}  // namespace

// A case goes through four stages, each once: read, planned, started and begun. Everything that can
// be wrong with the input shows before the last, which first touches the output.
class Case::State {
 public:
  State(const cases::Kind& kind, const DeckSource& source, const RunOptions& given)
      : options_(given),
        console_(given.printing),
        app_(kind.name),
        name_(source.file),
        keys_(kind),
        deck_(keys_.schema(), with_implied_deck(kind, source)),
        folder_(keys_.read_folder(deck_, name_, options_)) {
    const ProfileRegion region("kernos::read");
    if (folder_ && !options_.is_dry_run) guard_.emplace(*folder_, options_);
    if (options_.restart) restart_ = run::find_restart(*options_.restart, app_, folder_, console_);
    simulation_ = keys_.builder()(
        deck_, {precision_, folder_, restart_ ? &restart_->state.at("solver") : nullptr,
                restart_ && restart_->is_in_folder, restart_ ? restart_->step() : 0,
                restart_ ? restart_->deck : "",
                [this](std::int64_t iteration) { started().watch_solve(iteration); }});
    deck_.refuse_unread_keys();
    if (restart_) run::refuse_changed_problem(deck_, *restart_);
    if (guard_) guard_->check(deck_, restart_);
  }

  const cases::Plan& planned() {
    if (plan_) return *plan_;
    const double memory = start_runtime();
    const ProfileRegion region("kernos::plan");
    cases::Plan plan = simulation_->plan(memory);
    introduce(plan);
    return plan_.emplace(std::move(plan));
  }

  run::Loop& started() {
    if (loop_) return *loop_;
    if (options_.is_dry_run) throw InputError("a dry run has no state; it can only be checked");
    const cases::Plan& plan = planned();
    const ProfileRegion region("kernos::set_up");
    simulation_->start(restart_ ? restart_->step() : 0);
    if (restart_) {
      io::load_checkpoint(restart_->file, simulation_->restored_fields(),
                          plan.grid.value_or(Grid{}));
      console_.print(fmt::format("  going on from {}", restart_->file.string()));
    }
    return loop_.emplace(*simulation_, plan, intervals_,
                         run::RunIdentity{app_, precision_, deck_.resolved()}, restart_, console_,
                         options_.watcher);
  }

  run::Loop& begun() {
    run::Loop& loop = started();
    if (guard_) guard_->reclaim();
    if (loop.has_begun()) return loop;
    if (const auto& divergence = loop.report().divergence)
      throw InputError(
          fmt::format("{}: the initial state is unusable {}", name_.string(), *divergence));
    if (guard_) guard_->claim(restart_);
    if (options_.heeds_signals) run::heed_signals();
    loop.begin(folder_);
    return loop;
  }

  bool run_to_end() {
    simulation_->require_end();
    const std::int64_t last_step = planned().steps;
    if (restart_ && restart_->step() > last_step) {
      throw InputError(fmt::format(
          "{} is at step {}, past the deck's end at step {}; raise time.steps or time.end",
          restart_->file.string(), restart_->step(), last_step));
    }
    if (options_.is_dry_run) return true;
    if (guard_ && !loop_) guard_->check_end(planned(), restart_);
    run::StopRequests requests(folder_ ? std::optional(folder_->stop_file()) : std::nullopt,
                               since_start_, wall_time_);
    const bool has_finished = begun().run_to_end(requests);
    if (guard_) guard_->release();
    return has_finished;
  }

  std::unique_ptr<cases::Fields> fields() {
    if (ranks::count() > 1)
      throw InputError("whole fields need one rank; on several, read the snapshots");
    started().require_sound_state();
    return simulation_->fields();
  }

  std::string picture() {
    started().require_sound_state();
    return simulation_->picture();
  }

  std::string draw_bodies() {
    planned();
    return simulation_->draw_bodies();
  }

  const std::vector<std::string>& introduction() const { return introduction_; }
  const std::vector<std::string>& warnings() const { return console_.warnings(); }

 private:
  // Returns the device's free memory. A dry run also works where there is no GPU, as on a login
  // node.
  double start_runtime() {
    try {
      ranks::together([&] { runtime_ = shared_runtime(); });
    } catch (const std::runtime_error& error) {
      if (!options_.is_dry_run) throw;
      console_.warn(fmt::format("memory is not checked: {}", error.what()));
      return std::numeric_limits<double>::infinity();
    }
    count_ranks_on_device();
    return static_cast<double>(device_memory_available());
  }

  void introduce(const cases::Plan& plan) {
    introduction_ = {fmt::format("{} {}: {}{}, {} precision", app_, run::version(), backend_name(),
                                 runtime_ ? " on " + device_name() : "", name_of(precision_))};
    for (const std::string& line : plan.description) introduction_.push_back("  " + line);
    if (ranks::count() > 1) {
      const Grid grid = plan.grid.value_or(Grid{});
      introduction_.push_back(fmt::format(
          "  {} ranks{}", ranks::count(),
          plan.grid ? fmt::format(" as {}", fmt::join(cases::leading(grid.ranks, grid), " x "))
                    : ""));
    }
    introduction_.push_back(fmt::format("  {}, {} of memory{}", plan.count_steps(plan.steps),
                                        io::format_bytes(ranks::maximum_of(plan.memory)),
                                        ranks::count() > 1 ? " on each rank" : ""));
    for (const std::string& line : introduction_) console_.print(line);
    for (const std::string& warning : deck_.warnings()) console_.warn(warning);
    if (const auto waste = runtime_ ? idle_cores_warning() : std::nullopt) console_.warn(*waste);
    for (const std::string& warning : plan.warnings) console_.warn(warning);
    if (ranks::count() < launched_ranks_) {
      console_.warn(fmt::format("the grid is too small for {} ranks, so only {} work",
                                launched_ranks_, ranks::count()));
    }
  }

  RunOptions options_;
  run::Console console_;
  std::vector<std::string> introduction_;
  Stopwatch since_start_;
  int launched_ranks_ = ranks::count();
  std::string app_;
  io::Path name_;
  run::RunKeys keys_;
  deck::Deck deck_;
  std::optional<io::OutputFolder> folder_;
  run::Intervals intervals_ = keys_.read_intervals(deck_);
  Precision precision_ = keys_.read_precision(deck_);
  std::optional<double> wall_time_ = keys_.read_wall_time(deck_);
  std::optional<run::OverwriteGuard> guard_;
  std::optional<run::Restart> restart_;
  // Each of these outlives those after it.
  std::shared_ptr<const Runtime> runtime_;
  std::unique_ptr<cases::Simulation> simulation_;
  std::optional<cases::Plan> plan_;
  std::optional<run::Loop> loop_;
};

Case::Case(const cases::Kind& kind, const DeckSource& deck, const RunOptions& options)
    : state_(std::make_unique<State>(kind, deck, options)) {}

Case::Case(Case&&) noexcept = default;
Case& Case::operator=(Case&&) noexcept = default;
Case::~Case() = default;

std::string Case::keys(const cases::Kind& kind) { return run::RunKeys(kind).schema().describe(); }

void Case::check_keys(const cases::Kind& kind, const DeckSource& deck) {
  const run::RunKeys declared(kind);
  const deck::Deck checked(declared.schema(), with_implied_deck(kind, deck));
}

const std::vector<std::string>& Case::check() {
  state_->planned();
  return state_->introduction();
}

void Case::step(std::int64_t count) {
  const cases::Plan& plan = state_->planned();
  const std::int64_t last_step = plan.steps_in_time() ? std::int64_t{1} << 62 : plan.steps;
  const std::int64_t left = last_step - state_->started().step();
  if (count < 0) throw InputError("the number of steps must be 0 or more");
  if (count > left)
    throw InputError(fmt::format("the case has only {} left", plan.count_steps(left)));
  if (state_->begun().take_steps(count) && count == left) run();
}

bool Case::run() { return state_->run_to_end(); }

Tree Case::summary() { return Tree::from_json(run::to_text(state_->started().summary())); }

std::map<std::string, std::vector<double>> Case::history() { return state_->started().history(); }

const std::vector<std::string>& Case::warnings() const { return state_->warnings(); }

std::string Case::picture() { return state_->picture(); }

std::string Case::draw_bodies() { return state_->draw_bodies(); }

std::vector<std::string> Case::fields() { return state_->fields()->names(); }

Shape Case::shape(const std::string& field) { return state_->fields()->shape(field); }

Element Case::element(const std::string& field) { return state_->fields()->element(field); }

template <class Value>
void Case::read(const std::string& field, Value* target) {
  state_->fields()->read(field, element_of<Value>(), target);
}

template <class Value>
void Case::write(const std::string& field, const Value* source) {
  state_->fields()->write(field, element_of<Value>(), source);
  state_->started().forget_state();
}

std::vector<double> Case::read(const std::string& field) {
  std::vector<double> values(size_of(shape(field)));
  read(field, values.data());
  return values;
}

template void Case::read(const std::string&, float*);
template void Case::read(const std::string&, double*);
template void Case::write(const std::string&, const float*);
template void Case::write(const std::string&, const double*);

}  // namespace kernos
