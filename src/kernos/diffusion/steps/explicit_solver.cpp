#include "kernos/device/wavefront.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/steps/listed_step.hpp"
#include "kernos/diffusion/steps/step.hpp"
#include "kernos/diffusion/steps/stepping_solver.hpp"
#include "kernos/diffusion/steps/streamer.hpp"

namespace kernos::diffusion {
namespace {

template <class Real>
struct StepStore {
  Real* next;
  Real* debts;

  KERNOS_INLINE void operator()(int row, int offset, Real value, Real debt) const {
    next[offset] = value;
    debts[row] = debt;
  }
};

template <class Real>
class ExplicitSolver final : public SteppingSolver<Real> {
 public:
  explicit ExplicitSolver(const Settings& settings)
      : SteppingSolver<Real>(settings),
        next_(allocate<Real>("kernos::diffusion::next_value", this->model_.layout().size)),
        has_sources_or_decay_(settings.medium.has_sources() || settings.medium.has_decay() ||
                              this->model_.view().medium.uniform.decay != 0) {
    const ModelView<Real> model = this->model_.view();
    if (model.medium.storage == Storage::labels)
      table_ = find_stencils(model, settings.grid.owned, two_phases_of(settings.medium));
    if (streams_steps(settings)) streamer_.emplace(this->settings_, model.layout, table_);
  }

 private:
  int take_linear_steps(std::int64_t most) override {
    if (this->model_.varies_in_time() || this->settings_.medium.network) most = 1;
    const int steps = step_up_to(most, this->settings_.dt);
    this->model_.set_time(this->time_at(this->step_ + steps), this->now_);
    return steps;
  }

  void step_by(double dt, double end) override {
    step_up_to(1, dt);
    this->model_.set_time(end, this->now_);
  }

  int step_up_to(std::int64_t most, double dt) {
    const StepRule<Real> rule(this->model_.view(), dt, has_sources_or_decay_);
    int steps = 0;
    if constexpr (on_gpu) {
      if (streamer_)
        steps = streamer_->advance(this->now_, next_, rule,
                                   static_cast<int>(std::min<std::int64_t>(most, 6000)));
      if (steps > 0) this->model_.halo().fill_ghosts(this->now_.data());
    }
    if (steps == 0) {
      with_step_kernel(this->settings_.grid, rule, table_,
                       [&](const auto& kernel, const auto& shared) {
                         steps = sweep_steps(kernel, shared, most);
                       });
    }
    return steps;
  }

  template <class Kernel>
  int sweep_steps(const Kernel& kernel, const std::array<bool, face_count>& shared,
                  std::int64_t most) {
    static const std::string label = "kernos::diffusion::step";
    std::array kernels{kernel, kernel};
    kernels[0].now = kernels[1].next = this->now_.data();
    kernels[1].now = kernels[0].next = next_.data();
    if (!wavefront_)
      wavefront_.emplace(kernel.extents(), shared, kernel.wrapping_axes(), kernel.bytes_per_row());
    const auto share = [&](int step, const ranks::Work& meanwhile) {
      Real* const next = kernels[step % 2].next;
      if (!this->settings_.medium.network) return this->model_.halo().fill_ghosts(next, meanwhile);
      // The listed cells overwrite what the stencil has made of them.
      meanwhile();
      step_listed(kernel.rule, kernels[0].now, this->debts_.data(), this->bounds_, StillFluid{},
                  StepStore<Real>{next, this->debts_.data()});
      this->model_.halo().fill_ghosts(next);
    };
    const int steps = wavefront_->advance(label, kernels, most, share, Kernel::tile, 64);
    if (steps % 2 == 1) std::swap(this->now_, next_);
    return steps;
  }

  Array<Real> next_;
  StencilTable<Real> table_;
  std::optional<Streamer<Real>> streamer_;
  std::optional<Wavefront> wavefront_;
  bool has_sources_or_decay_;
};

}  // namespace

std::unique_ptr<Solver> make_explicit_solver(const Settings& settings) {
  return make_in<Solver, ExplicitSolver>(working_precision(settings), settings);
}

}  // namespace kernos::diffusion
