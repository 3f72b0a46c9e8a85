#include "kernos/diffusion/field_solver.hpp"
#include "kernos/diffusion/solver_variants.hpp"
#include "kernos/diffusion/step.hpp"

namespace kernos::diffusion {
namespace {

template <class Real>
class ExplicitSolver final : public FieldSolver<Real> {
 public:
  explicit ExplicitSolver(const Settings& settings)
      : FieldSolver<Real>(settings),
        next_(allocate<Real>("kernos::diffusion::next_value", this->model_.layout().size)),
        has_sources_or_decay_(settings.medium.has_sources() || settings.medium.has_decay() ||
                              this->model_.view().medium.uniform.decay != 0) {
    const ModelView<Real> model = this->model_.view();
    if (model.medium.storage == Storage::labels) table_ = find_stencils(model, settings.grid.owned);
  }

 private:
  void take_step() override {
    const auto dt = static_cast<Real>(this->settings_.dt);
    explicit_step(this->now_.data(), next_.data(), this->model_, table_, dt, has_sources_or_decay_);
    std::swap(this->now_, next_);
    this->model_.set_time(this->time_at(this->step_ + 1), this->now_);
  }

  Array<Real> next_;
  StencilTable<Real> table_;
  bool has_sources_or_decay_;
};

}  // namespace

std::unique_ptr<Solver> make_explicit_solver(const Settings& settings) {
  return make_in<Solver, ExplicitSolver>(settings.precision, settings);
}

}  // namespace kernos::diffusion
