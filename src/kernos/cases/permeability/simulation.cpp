// A permeability run, as the loop sees it: each step solves one axis.
#include "kernos/cases/permeability/simulation.hpp"

#include <fmt/format.h>

#include "kernos/cases/fields/grid_fields.hpp"
#include "kernos/cases/lbm/description.hpp"
#include "kernos/cases/lbm/obstacle_checks.hpp"
#include "kernos/cases/permeability/report.hpp"
#include "kernos/cases/scene/effective.hpp"
#include "kernos/formats/images/image.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::lbm {
namespace {

// Far more than any sample has needed.
constexpr std::int64_t most_iterations = 5000;

class Permeability final : public cases::Simulation {
 public:
  Permeability(deck::Deck& deck, const Keys& keys, const cases::Context& context)
      : deck_(deck),
        folder_(context.folder),
        saved_(context.saved),
        problem_(read_permeability(deck, keys, context.precision)),
        stopping_{problem_.solve_tolerance(), most_iterations, context.watch_solve},
        entries_(saved_ != nullptr ? saved_->at("effective") : cases::Json::object()) {}

  cases::Plan plan(double memory_available) override {
    const Grid& grid = problem_.grid;
    cases::require_memory(deck_, "domain.cells", 4 * static_cast<double>(grid.owned.size()),
                          memory_available);
    require_few_enough_cells(deck_, grid);
    sample_ = std::make_shared<const Sample>(problem_.settings);
    check_obstacles(deck_, problem_, *sample_);
    refuse_open_space();
    if (saved_ != nullptr) fingerprint();
    const auto cells = static_cast<double>(grid.domain().size());
    const double porosity = static_cast<double>(sample_->labels.cells_with(0)) / cells;
    cases::Plan plan;
    plan.steps = std::ssize(problem_.axes);
    plan.steps_are_solves = true;
    plan.memory = memory_needed(*sample_);
    cases::require_memory(deck_, "domain.cells", plan.memory, memory_available);
    plan.work_per_step = cells / 1e9;
    plan.rate_unit = "GCell/s";
    plan.grid = grid;
    plan.snapshot_cells = problem_.snapshot_cells;
    plan.derived = {{"porosity", porosity}};
    plan.description = describe_sample(problem_, porosity);
    plan.warnings = warnings_for(deck_, problem_);
    return plan;
  }

  void start(std::int64_t step) override {
    solver_ = make_creeping_solver(*sample_);
    if (step > 0) solver_->resume_after(problem_.axes[step - 1]);
  }

  void advance(std::int64_t steps) override {
    for (; steps > 0; --steps) {
      const int axis = problem_.axes[entries_.size()];
      const Seepage seepage = solver_->solve(axis, stopping_);
      if (!(seepage.error < 1 && seepage.permeability[axis] >= 0)) {
        throw std::runtime_error(fmt::format("the solve along {} did not converge in {} steps",
                                             cases::axis_name(axis), seepage.steps));
      }
      entries_[cases::axis_name(axis)] = entry_of(problem_, solver_->pore_space(), axis, seepage);
    }
  }

  cases::Report report() override {
    return report_permeability(problem_, solver_->pore_space(), entries_);
  }

  std::vector<FieldAccess> snapshot_fields() override {
    std::vector<FieldAccess> list = solver_->fields();
    list.push_back(cases::label_field({sample_, &sample_->labels}));
    return list;
  }

  std::unique_ptr<cases::Fields> fields() override {
    return cases::fields_of(snapshot_fields(), problem_.grid);
  }

  std::vector<FieldAccess> state_fields() override { return solver_->fields(); }

  cases::Json save() override { return {{"geometry", fingerprint()}, {"effective", entries_}}; }

  std::string picture() override {
    if (!problem_.pictures) return {};
    io::SlicePicture picture = problem_.pictures->slice;
    const bool shows_speed = picture.quantity.name == "speed";
    picture.quantity.unit = "";
    picture.title =
        fmt::format("{} at a mean velocity of 1 along {}", picture.quantity.name,
                    cases::axis_name(problem_.axes[std::max<std::size_t>(entries_.size(), 1) - 1]));
    const std::vector<FieldAccess> list = snapshot_fields();
    return io::draw_slice(picture, problem_.grid, list[shows_speed ? 0 : 1], list[2]);
  }

  std::string draw_bodies() const override { return draw_obstacles(problem_, *sample_); }

  void finish(const io::History* /*history*/) override {
    if (!folder_ || !problem_.pictures) return;
    const std::string slice = picture();
    ranks::on_first([&] { io::replace_text(folder_->slice_picture(), slice); });
  }

 private:
  void refuse_open_space() const {
    const Grid& grid = problem_.grid;
    if (sample_->labels.cells_with(0) < grid.domain().size() ||
        ranks::any(!sample_->links.list.empty()))
      return;
    for (const int axis : problem_.axes) {
      const auto periodic_sides =
          std::ranges::count(grid.periodic, true) - (grid.periodic[axis] ? 1 : 0);
      if (periodic_sides < grid.dimensions - 1) continue;
      deck_.refuse("geometry", fmt::format("has no solid and the domain no walls along {}, so the "
                                           "permeability is infinite; add a body",
                                           cases::axis_name(axis)));
    }
  }

  std::uint64_t fingerprint() {
    if (!fingerprint_)
      fingerprint_ = checked_fingerprint(deck_, problem_.settings, *sample_, saved_);
    return *fingerprint_;
  }

  const deck::Deck& deck_;
  std::optional<io::OutputFolder> folder_;
  const cases::Json* saved_;
  PermeabilityProblem problem_;
  linear::Stopping stopping_;
  cases::Json entries_;  // of the axes that are solved
  std::shared_ptr<const Sample> sample_;
  std::optional<std::uint64_t> fingerprint_;
  std::unique_ptr<CreepingSolver> solver_;
};

}  // namespace

std::unique_ptr<cases::Simulation> make_permeability(deck::Deck& deck, const Keys& keys,
                                                     const cases::Context& context) {
  return std::make_unique<Permeability>(deck, keys, context);
}

std::optional<std::string> deck_for_scan(const io::Path& file) {
  if (!io::is_image(file)) return std::nullopt;
  return fmt::format(R"(precision = "single"
lbm.mode = "permeability"
geometry = [{{ name = "solid", shape = "image", file = {} }}]
)",
                     deck::quoted(file.string()));
}

}  // namespace kernos::lbm
