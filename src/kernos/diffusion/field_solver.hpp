// What the methods share: the model, the field, and the ways to look at it.
#pragma once

#include "kernos/diffusion/accounts.hpp"
#include "kernos/diffusion/advection/carrying_flow.hpp"
#include "kernos/diffusion/bounds.hpp"
#include "kernos/diffusion/model/listed_state.hpp"
#include "kernos/diffusion/rounding.hpp"

namespace kernos::diffusion {

// For a double, or a few in a struct.
template <class Numbers>
FieldAccess list_of_numbers(const std::string& name, Numbers& numbers) {
  return {
      name,
      Element::float64,
      1,
      [&numbers](const Box& /*all*/, void* target) { *static_cast<Numbers*>(target) = numbers; },
      [&numbers](const Box& /*all*/, const void* source) {
        numbers = *static_cast<const Numbers*>(source);
      },
      {},
      {{}, {sizeof(Numbers) / alignof(double), 1, 1}},
      true};
}

template <class Real>
class FieldSolver : public Solver {
 public:
  explicit FieldSolver(const Settings& settings);

  void advance(std::int64_t steps) final;
  void resume_at(std::int64_t step) override;
  std::int64_t step() const final { return step_; }
  const Outcome& outcome() const final { return outcome_; }

  Measurement measure(bool with_sketch) const override;
  std::vector<BodyState> measure_bodies() final;
  Gains measure_gains() const final;
  std::vector<double> sample(const std::vector<Index3>& cells) final;
  std::vector<SpotValue> sample_spots(const std::vector<Spot>& spots) final;
  FieldAccess value() const final;
  FieldAccess flux() const override;

  std::vector<FieldAccess> state() override;
  std::vector<FieldAccess> stored_state() final;
  double datum() const final { return static_cast<double>(model_.view().datum); }
  void set_datum(double wanted) final;

  double rounding_error(bool when_steady) const override {
    return rounding_error_in(NoFlow{}, static_cast<double>(step_), when_steady);
  }

 protected:
  // From step_ on, at least one. Returns how many.
  virtual int take_steps(std::int64_t most) = 0;
  // What the method keeps besides the value, and its part in a start from a field that was written.
  virtual void add_state(std::vector<FieldAccess>& /*fields*/) {}
  virtual void start_anew() {}

  virtual FieldView<Real> field() const { return {model_.view(), now_.data(), 0, 1, is_as_given_}; }

  template <class Flow>
  double rounding_error_in([[maybe_unused]] const Flow& flow, [[maybe_unused]] double steps,
                           [[maybe_unused]] bool when_steady,
                           [[maybe_unused]] double stride = 1) const {
    if constexpr (has_datum) {
      if (step_ > 0)
        return lost_to_rounding(field(), flow, settings_.grid, stride * settings_.dt,
                                steps / stride, when_steady);
    }
    return 0;
  }

  double time_at(std::int64_t step) const { return static_cast<double>(step) * settings_.dt; }

  // These follow the member, whatever array it holds by then. The second is for its listed nodes.
  FieldAccess access(const std::string& name, const Array<Real>& member) const;
  FieldAccess listed_access(const std::string& name, const Array<Real>& member, double added = 0);

  Settings settings_;
  Model<Real> model_;
  Array<Real> now_;
  CarryingFlow<Real> flow_;
  ListedState<Real> listed_;
  Interval bounds_{-HUGE_VAL, HUGE_VAL};  // that the field cannot leave, if the method uses them
  Outcome outcome_;
  std::int64_t step_ = 0;
  static constexpr bool has_datum = std::is_same_v<Real, float>;
  bool is_new_ = has_datum;  // the field has not been stepped or looked at

 private:
  // A multiple of the steps that any kernel takes at once.
  static constexpr std::int64_t datum_interval = 1536;

  bool follow_field();
  bool uses_bounds() const;
  void find_bounds();
  std::vector<FieldAccess> state_from(FieldAccess value, double added);
  FieldAccess output(const std::string& name, int components,
                     std::function<void(const Box&, void*)> read) const {
    return {name, element_of(settings_.precision), components, std::move(read), {}};
  }
  bool is_single() const { return settings_.precision == Precision::float32; }

  CellSampler<double> sampler_;
  std::vector<Box> boxes_of_labels_;
  bool is_as_given_ = true;  // nor has it been stepped since it was written
};

// Compiled once, in field_solver.cpp.
extern template class FieldSolver<float>;
extern template class FieldSolver<double>;

}  // namespace kernos::diffusion
