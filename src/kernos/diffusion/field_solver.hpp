// What the methods share: the model, the field, and the ways to look at it.
#pragma once

#include "kernos/diffusion/rounding.hpp"

namespace kernos::diffusion {

template <class Real>
class FieldSolver : public Solver {
 public:
  explicit FieldSolver(const Settings& settings)
      : settings_(settings), model_(settings), now_(model_.initial_field(settings)) {
    // The start may have digits that only the datum has made room for.
    if (follow_field()) model_.initialise(now_, settings);
  }

  void advance(std::int64_t steps) final {
    for (const std::int64_t end = step_ + steps; step_ < end;) {
      if (is_new_ || (step_ > 0 && step_ % datum_interval == 0)) follow_field();
      step_ += take_steps(has_datum ? std::min(end - step_, datum_interval - step_ % datum_interval)
                                    : end - step_);
    }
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

  std::vector<FieldAccess> state() override {
    FieldAccess whole = access("value", now_);
    if constexpr (has_datum) {
      whole.read = value().read;
      whole.write = [this, write = whole.write](const Box& box, const void* source) {
        set_datum(0);
        is_new_ = true;
        write(box, source);
      };
    }
    return {whole};
  }

  double datum() const final { return static_cast<double>(model_.view().datum); }

  void set_datum(double wanted) final {
    if (wanted == datum()) return;
    add_to_all(now_, datum() - wanted);
    model_.set_datum(static_cast<Real>(wanted), time_at(step_));
    model_.hold(time_at(step_), now_);
  }

  std::vector<FieldAccess> stored_state() final {
    return has_datum ? std::vector{access(datum() == 0 ? "value" : "value_less_datum", now_)}
                     : state();
  }

  double rounding_error(bool when_steady) const override {
    return rounding_error_in(NoFlow{}, static_cast<double>(step_), when_steady);
  }

 protected:
  // From step_ on, at least one. Returns how many.
  virtual int take_steps(std::int64_t most) = 0;

  virtual FieldView<Real> field() const { return {model_.view(), now_.data()}; }

  template <class Flow>
  double rounding_error_in([[maybe_unused]] const Flow& flow, [[maybe_unused]] double steps,
                           [[maybe_unused]] bool when_steady) const {
    if constexpr (has_datum) {
      if (step_ > 0)
        return lost_to_rounding(field(), flow, settings_.grid, settings_.dt, steps, when_steady);
    }
    return 0;
  }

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
  static constexpr bool has_datum = std::is_same_v<Real, float>;
  // A multiple of the steps that any kernel takes at once.
  static constexpr std::int64_t datum_interval = 1536;

  // Returns whether the datum has moved. A new field also counts the values that it will soon
  // reach.
  bool follow_field() {
    if (!has_datum) return false;
    const Measurement measured = measure_field(field(), settings_.grid, false);
    std::vector values{measured.min, measured.max};
    if (std::exchange(is_new_, false)) {
      for (const Material& own : settings_.medium.materials)
        values.push_back(measured.max * std::exp(-own.decay * time_at(datum_interval)));
      for (int face = 0; face < face_count; ++face) {
        const Face& own = settings_.faces[face];
        if (own.kind == FaceKind::value && own.given.is_constant())
          values.push_back(own.given({}, 0));
      }
    }
    const double before = datum();
    const auto [least, greatest] = std::ranges::minmax(values);
    set_datum(static_cast<double>(better_datum(static_cast<float>(before), least, greatest)));
    return datum() != before;
  }

  bool is_single() const { return settings_.precision == Precision::float32; }

  FieldAccess output(const std::string& name, int components,
                     std::function<void(const Box&, void*)> read) const {
    return {name, element_of(settings_.precision), components, std::move(read), {}};
  }

  CellSampler<double> sampler_;
  bool is_new_ = has_datum;  // the field has not been stepped or looked at
};

// Compiled once, in field_solver.cpp.
extern template class FieldSolver<float>;
extern template class FieldSolver<double>;

}  // namespace kernos::diffusion
