#include "kernos/diffusion/steps/stepping_solver.hpp"

#include "kernos/diffusion/laws/heat_change.hpp"

namespace kernos::diffusion {
namespace {

// In heat, and in value.
template <class Real>
std::array<double, 2> sum_debts(const ModelView<Real>& model, const Box& owned, const Real* debts) {
  return reduce_listed<Reduction<2>>(
             "kernos::diffusion::sum_debts", model, owned,
             KOKKOS_LAMBDA(const Node& node, Reduction<2>& partial) {
               const auto debt = static_cast<double>(debts[node.row]);
               if (debt == 0) return;
               partial.sum[0] += debt;
               partial.sum[1] += debt / static_cast<double>(
                                            model.medium.capacity(model.medium.place(node.offset)));
             })
      .over_ranks()
      .sum;
}

// One over the longest step at which no value overshoots. Listed nodes see to themselves, except
// for a source that falls with their value.
double fastest_rate(const UpwindFlux<double>& upwind, const Box& owned, const double* sinks) {
  return reduce_nodes<Reduction<1>>(
             "kernos::diffusion::fastest_rate", upwind.model, owned,
             KOKKOS_LAMBDA(const Node& node, Reduction<1>& partial) {
               const ModelView<double>& model = upwind.model;
               const Place own = model.medium.place(node.offset);
               if (model.medium.is_held(own)) return;
               double rate = model.loss(own) + (sinks == nullptr ? 0 : sinks[own.offset]) +
                             upwind.heat_rate(node);
               if (node.row < 0) {
                 model.visit_borders(node, upwind.field, [&](const Crossing& border) {
                   if (border.other != node.offset) rate += border.rate;
                 });
               }
               partial.raise(0, rate / model.medium.capacity(own));
             })
      .maximum[0];
}

}  // namespace

template <class Real>
SteppingSolver<Real>::SteppingSolver(const Settings& settings)
    : FieldSolver<Real>(settings),
      debts_(
          allocate_zeros<Real>("kernos::diffusion::debts", this->model_.view().nodes.owned_rows)),
      before_(allocate<double>(
          "kernos::diffusion::value_before",
          settings.medium.any(&Material::stores_unevenly) ? std::ssize(this->now_) : 0)) {}

template <class Real>
Measurement SteppingSolver<Real>::measure(bool with_sketch) const {
  Measurement result = FieldSolver<Real>::measure(with_sketch);
  const Grid& grid = this->settings_.grid;
  result.total += owed_ * grid.cell_volume();
  result.stored += owed_ * grid.cell_volume() * this->settings_.medium.materials[0].capacity;
  if (!this->settings_.medium.network) return result;
  const auto [heat, value] = sum_debts(this->model_.view(), grid.owned, debts_.data());
  result.stored += heat * grid.cell_volume();
  result.total += value * grid.cell_volume();
  return result;
}

// A step is taken in as many parts as the materials need at that moment.
template <class Real>
int SteppingSolver<Real>::take_steps(std::int64_t most) {
  if constexpr (std::is_same_v<Real, double>) {
    if (this->model_.has_laws()) {
      constexpr double most_parts = 10'000;
      const int count = this->settings_.has_live_flow() ? static_cast<int>(most) : 1;
      const double end = this->time_at(this->step_ + count);
      for (double left = count * this->settings_.dt; left > 0;) {
        const double rate = fastest_rate(this->flow_.upwind_of(this->now_.data()),
                                         this->settings_.grid.owned, this->model_.sinks());
        if (!(rate * this->settings_.dt < most_parts)) throw TooStiff(rate * this->settings_.dt);
        const double dt = left / std::max(std::ceil(rate * left), 1.0);
        left -= dt;
        if (before_.size() > 0) copy_field(this->now_, before_);
        step_by(dt, end - left);
        keep_heat(this->model_, before_.data(), this->now_.data());
        this->model_.follow(end - left, this->now_);
      }
      return count;
    }
  }
  return take_linear_steps(most);
}

template <class Real>
void SteppingSolver<Real>::add_state(std::vector<FieldAccess>& fields) {
  if (this->settings_.medium.network) fields.push_back(this->listed_.by_row("debts", debts_));
  if (this->settings_.has_live_flow()) fields.push_back(list_of_numbers("owed", owed_));
}

template <class Real>
void SteppingSolver<Real>::start_anew() {
  fill(debts_, 0);
  owed_ = 0;
}

template class SteppingSolver<float>;
template class SteppingSolver<double>;

}  // namespace kernos::diffusion
