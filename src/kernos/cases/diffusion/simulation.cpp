// A diffusion run, as the loop sees it.
#include "kernos/cases/diffusion/simulation.hpp"

#include <bit>

#include "kernos/cases/diffusion/accounts.hpp"
#include "kernos/cases/diffusion/advection.hpp"
#include "kernos/cases/diffusion/description.hpp"
#include "kernos/cases/diffusion/laws.hpp"
#include "kernos/cases/diffusion/report.hpp"
#include "kernos/cases/fields/grid_fields.hpp"
#include "kernos/cases/kind.hpp"
#include "kernos/cases/scene/grid_text.hpp"
#include "kernos/cases/scene/outline.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/core/hash.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/output/output_folder.hpp"
#include "kernos/ranks/ranks.hpp"

namespace kernos::diffusion {
namespace {

// Tells whether a geometry's, a material's or a flow's file has changed under a restart.
std::uint64_t fingerprint_of(const Settings& settings) {
  const Medium& medium = settings.medium;
  const Grid& grid = settings.grid;
  const auto flow = settings.advection ? settings.advection->field : nullptr;
  std::uint64_t sum = 0;
  for (const auto& field : {medium.conductivity_field, medium.capacity_field, flow}) {
    visit_cells(field ? grid.owned : Box{}, [&](const Index3& cell) {
      for (int k = 0; k < field->components; ++k) {
        sum += random_bits(std::bit_cast<std::uint64_t>(field->at(cell, k)),
                           3 * grid.domain().offset_of(cell) + k);
      }
    });
  }
  for (const ListedCell& cell :
       medium.network ? medium.network->owned() : std::span<const ListedCell>()) {
    // Rounded, as another machine's last digits may differ.
    sum += random_bits(std::llround(1e4 * medium.network->forms_of(cell)[0].volume + 0.123),
                       grid.domain().offset_of(cell.in(grid)));
  }
  return ranks::sum_of(sum) + (medium.labels ? medium.labels->fingerprint(grid) : 0);
}

class Diffusion final : public Run {
 public:
  Diffusion(deck::Deck& deck, const Keys& keys, const cases::Context& context)
      : Diffusion(deck, read_problem(deck, keys, context), context) {}

  Diffusion(const deck::Deck& deck, Problem problem, const cases::Context& context)
      : deck_(deck),
        problem_(std::move(problem)),
        folder_(context.folder),
        probes_(settings_, problem_.probes.points, problem_.probe_labels),
        solves_(context.saved != nullptr ? context.saved->at("solves") : cases::Json::object()) {
    // An implicit step that is cut short would leave no state to go on from.
    if (!settings_.is_transient())
      problem_.settings.stopping.before_iteration = context.watch_solve;
    if (context.saved == nullptr) return;
    saved_datum_ = context.saved->value("datum", 0.0);
    if (context.saved->at("medium") == fingerprint()) return;
    if (settings_.advection && settings_.advection->field) {
      deck.refuse("advection.file",
                  "or the medium differs from that of the checkpoint's run; restore their files or "
                  "start afresh");
    }
    deck.refuse(settings_.medium.labels ? "geometry" : problem_.paths.material,
                "differs from that of the checkpoint's run; restore its files or start afresh");
  }

  const Problem& problem() const override { return problem_; }
  Solver& solver() const override { return *solver_; }

  void require_end() const override {
    if (settings_.is_transient()) problem_.duration.require_end(deck_);
  }

  cases::Plan plan(double memory_available) override {
    cases::Plan plan = describe(problem_);
    cases::require_memory(deck_, "domain.cells", plan.memory, memory_available);
    return plan;
  }

  void start(std::int64_t step) override try {
    solver_ = make_solver(settings_);
    if (saved_datum_) solver_->set_datum(*saved_datum_);
    solver_->resume_at(step);
  } catch (const BrokenLaw& broken) {
    throw InputError(describe(broken, deck_, problem_));
  } catch (const Unbalanced& part) {
    deck_.refuse(
        "diffusion.mode",
        fmt::format("has no solution, because the sources cannot balance: no value, convection or "
                    "decay reaches the part that begins {}, and its sources and fluxes add up to "
                    "{:.4g} ({:.2g} of their size); make them cancel, or give it a way out",
                    cases::describe(part.cell, settings_.grid), part.net,
                    std::abs(part.net) / part.gross));
  }

  void advance(std::int64_t steps) override try {
    solver_->advance(steps);
    record_solve(problem_, *solver_, solves_);
  } catch (const BrokenLaw& broken) {
    throw std::runtime_error(
        fmt::format("in step {}, {}", solver_->step() + 1, describe(broken, deck_, problem_)));
  } catch (const NotSettled& failure) {
    throw std::runtime_error(describe(failure, problem_, solver_->step() + 1));
  } catch (const TooStiff& failure) {
    throw std::runtime_error(fmt::format(
        "step {} would need {:.2g} parts, so fast have the materials become; {}check the formulas "
        "of u",
        solver_->step() + 1, failure.parts,
        settings_.has_live_flow() ? ""
                                  : "shorten time.dt, set diffusion.method = \"implicit\", or "));
  } catch (const NotConverged& failure) {
    const Convergence& reached = failure.reached;
    throw std::runtime_error(fmt::format(
        "the solve of step {} did not converge: after {} iterations {}", solver_->step() + 1,
        reached.iterations,
        std::isfinite(reached.net)
            ? fmt::format("the residual is {:.2g} and the imbalance {:.2g}, against a tolerance of "
                          "{:g}; raise diffusion.max_iterations",
                          reached.residual, reached.imbalance, settings_.stopping.tolerance)
            : "the field is not finite; check the deck's expressions"));
  }

  cases::Report report() override {
    readings_ = probes_.read(*solver_);
    cases::Report report = make_report(problem_, *solver_, readings_, solves_);
    if (problem_.tracks_bodies && !settings_.has_axes())
      add_body_columns(problem_, *solver_, report);
    const std::optional<Convergence>& ending = solver_->outcome().convergence;
    if (!settings_.is_transient() && ending &&
        ending->imbalance > 100 * settings_.stopping.tolerance) {
      report.warnings["imbalance"] = fmt::format(
          "rounding kept the imbalance at {:.2g}, so the flows are no better than that; the "
          "tolerance, the contrast or the values' offset is extreme",
          ending->imbalance);
    }
    return report;
  }

  std::vector<Sketch> sketches() override { return {solver_->measure(true).sketch}; }

  void complete(cases::Json& results) const override {
    for (std::size_t k = 0; k < readings_.size(); ++k)
      cases::append(results["probes"], problem_.probes.names[k], {{"value", readings_[k]}});
    add_accounts(problem_, *solver_, results);
  }

  void conclude(cases::Report& report) override {
    report.conclusions = word_accounts(problem_, report.results);
    const double error = solver_->rounding_error(solver_->step() < problem_.steps);
    if (error == 0) return;
    const double least = report.results.at("min");
    const double greatest = report.results.at("max");
    const double share = std::clamp(problem_.duration.steady.value_or(1), 1e-4, 1e-2);
    // No result in single precision has more digits than that.
    if (error <= std::max(share * (greatest - least), 1e-6 * std::max(greatest, -least))) return;
    report.warnings["rounding"] = fmt::format(
        "the steps are too small for single precision, which has lost about {:.2g} of values that "
        "span {:.3g}; set precision = \"double\"{}",
        error, greatest - least,
        settings_.raw_weights || settings_.has_live_flow()
            ? ""
            : ", or diffusion.method = \"implicit\"");
  }

  std::vector<FieldAccess> snapshot_fields() override {
    std::vector list{solver_->value()};
    if (problem_.wants_flux) list.push_back(solver_->flux());
    if (settings_.medium.labels) list.push_back(cases::label_field(settings_.medium.labels));
    return list;
  }

  std::unique_ptr<cases::Fields> fields() override { return cases::fields_of(*solver_, settings_); }

  std::vector<FieldAccess> state_fields() override { return solver_->stored_state(); }

  // A chosen step depends on time.end, which a restart may change.
  cases::Json save() override {
    return {{"dt", settings_.dt},
            {"datum", solver_->datum()},
            {"solves", solves_},
            {"is_curved", problem_.is_curved},
            {"keeps_inflow", !settings_.advection || settings_.advection->keeps_inflow},
            {"medium", fingerprint()}};
  }

  void finish(const io::History* history) override {
    if (!folder_ || !problem_.pictures) return;
    const std::string slice = picture();
    ranks::on_first([&] {
      if (settings_.advection && settings_.is_transient())
        draw_breakthrough(folder_->breakthrough_picture(), *problem_.pictures, history->read());
      io::replace_text(folder_->slice_picture(), slice);
    });
  }

  std::string draw_bodies() const override {
    if (!settings_.medium.labels) return {};
    const cases::Pictures pictures = problem_.pictures.value_or(cases::Pictures{});
    return cases::draw_outline({problem_, *settings_.medium.labels, pictures.slice.normal},
                               pictures);
  }

  std::string picture() override {
    if (!problem_.pictures) return {};
    const cases::Pictures& pictures = *problem_.pictures;
    io::SlicePicture picture = pictures.slice;
    picture.title = "steady value";
    if (settings_.is_transient()) {
      picture.title = fmt::format(
          "value at t = {}",
          io::with_unit(static_cast<double>(solver_->step()) * settings_.dt, pictures.units.time));
    } else if (settings_.has_axes()) {
      const int axis = settings_.effective_axes[std::max<std::int64_t>(solver_->step() - 1, 0)];
      picture.title = fmt::format("value, falling along {}", "xyz"[axis]);
    }
    const auto is_insulator = [this](const Index3& cell) {
      double sum = 0;
      for (int axis = 0; axis < settings_.grid.dimensions; ++axis)
        sum += settings_.medium.conductivity(cell, axis);
      return sum == 0 && !settings_.medium.is_uniform() &&
             !settings_.medium.materials[settings_.medium.label(cell)].conductivity_law;
    };
    return io::draw_slice(picture, settings_.grid, solver_->value(),
                          cases::byte_field("insulator", is_insulator));
  }

 private:
  std::uint64_t fingerprint() {
    if (!fingerprint_) fingerprint_ = fingerprint_of(settings_);
    return *fingerprint_;
  }

  const deck::Deck& deck_;
  Problem problem_;
  const Settings& settings_ = problem_.settings;
  std::optional<io::OutputFolder> folder_;
  Probes probes_;
  std::vector<double> readings_;  // at the latest report
  cases::Json solves_;
  std::optional<double> saved_datum_;
  std::optional<std::uint64_t> fingerprint_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace

std::unique_ptr<Run> make_run(const deck::Deck& deck, Problem problem,
                              const cases::Context& context) {
  return std::make_unique<Diffusion>(deck, std::move(problem), context);
}

}  // namespace kernos::diffusion

kernos::cases::Kind kernos::cases::diffusion_kind() {
  return {.name = "kernos-diffusion",
          .summary = "Diffusion and heat conduction in 1D to 3D",
          .has_snapshots = true,
          .declare_keys = declare<diffusion::Keys, diffusion::Diffusion>,
          .deck_for_data = diffusion::deck_for_image};
}
