// What the methods share: the model, the field, and the ways to look at it.
#pragma once

#include "kernos/diffusion/measure.hpp"

namespace kernos::diffusion {

template <class Real>
class FieldSolver : public Solver {
 public:
  explicit FieldSolver(const Settings& settings)
      : settings_(settings), model_(settings), now_(model_.initial_field(settings)) {}

  void advance(std::int64_t steps) final {
    for (const std::int64_t end = step_ + steps; step_ < end;) step_ += take_steps(end - step_);
  }

  void resume_at(std::int64_t step) override {
    step_ = step;
    model_.set_time(time_at(step), now_);
    model_.hold(time_at(step), now_);
  }

  std::int64_t step() const final { return step_; }
  const Outcome& outcome() const final { return outcome_; }

  Measurement measure(bool with_sketch) const override {
    const Grid& grid = settings_.grid;
    Measurement result = measure_field(field(), grid, with_sketch);
    for (int face = 0; face < 2 * grid.dimensions; ++face) {
      if (grid.periodic[axis_of(face)] || settings_.is_driven(face))
        result.face_flows[face] = flow_through(field(), grid, face);
    }
    for (int label = 0; label < std::ssize(settings_.medium.materials); ++label) {
      if (settings_.medium.materials[label].held_value)
        result.held_flows[label] = flow_out_of(field(), grid, label);
    }
    return result;
  }

  std::vector<double> sample(const std::vector<Index3>& cells) final {
    return sampler_.read(cells, settings_.grid.owned, field());
  }

  FieldAccess value() const final {
    return output("value", 1, [this](const Box& box, void* target) {
      is_single() ? read_values<float>(field(), box, target)
                  : read_values<double>(field(), box, target);
    });
  }

  FieldAccess flux() const override {
    return flux_of([this] { return field(); });
  }

  std::vector<FieldAccess> state() override { return {access("value", now_)}; }

 protected:
  // From step_ on, at least one. Returns how many.
  virtual int take_steps(std::int64_t most) = 0;

  virtual FieldView<Real> field() const { return {model_.view(), now_.data()}; }

  double time_at(std::int64_t step) const { return static_cast<double>(step) * settings_.dt; }

  template <class MakeView>
  FieldAccess flux_of(MakeView view) const {
    return output("flux", 3, [this, view](const Box& box, void* target) {
      is_single() ? read_fluxes<float>(view(), settings_.grid.spacing, box, target)
                  : read_fluxes<double>(view(), settings_.grid.spacing, box, target);
    });
  }

  // Follows the member, whatever array it holds by then.
  FieldAccess access(const std::string& name, const Array<Real>& member) const {
    const Layout layout = model_.layout();
    return {name,
            element_of<Real>(),
            1,
            [&member, layout](const Box& box, void* to) { read_box(member, layout, box, to); },
            [&member, layout](const Box& box, const void* from) {
              write_box(member, layout, box, from);
            },
            [&member, this] { model_.halo().fill_ghosts(member.data()); }};
  }

  Settings settings_;
  Model<Real> model_;
  Array<Real> now_;
  Outcome outcome_;
  std::int64_t step_ = 0;

 private:
  bool is_single() const { return settings_.precision == Precision::float32; }

  FieldAccess output(const std::string& name, int components,
                     std::function<void(const Box&, void*)> read) const {
    return {name, element_of(settings_.precision), components, std::move(read), {}};
  }

  CellSampler<double> sampler_;
};

// Compiled once, in field_solver.cpp.
extern template class FieldSolver<float>;
extern template class FieldSolver<double>;

}  // namespace kernos::diffusion
