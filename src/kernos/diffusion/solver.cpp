#include "kernos/diffusion/solver.hpp"

#include "kernos/core/reduce.hpp"
#include "kernos/core/transfer.hpp"
#include "kernos/diffusion/step.hpp"

namespace kernos::diffusion {
namespace {

template <class Real>
struct FieldView {
  Real* values;
  Layout layout;

  KERNOS_INLINE Real& at(const Index3& cell) const { return values[layout.offset_of(cell)]; }
  KERNOS_INLINE double operator()(const Index3& cell) const {
    return static_cast<double>(at(cell));
  }
};

template <class Real>
void fill(const FieldView<Real>& field, const Grid& grid, const Formula& formula) {
  const DeviceFormula value(formula);
  for_each_cell(
      "kernos::diffusion::start", grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
        field.at(cell) = static_cast<Real>(value(grid.centre(grid.wrapped(cell)), 0));
      });
  wait_for_device();
}

template <class Real>
Measurement measure_field(const FieldView<Real>& field, const Grid& grid, bool with_sketch) {
  using Result = Tally<1 + sketch_size, 3>;
  const Box domain = grid.domain();
  const auto total = tally_cells<Result>(
      "kernos::diffusion::measure", grid.owned, KOKKOS_LAMBDA(const Index3& cell, Result& tally) {
        const double value = field(cell);
        tally.sum[0] += value;
        tally.raise(0, -value);
        tally.raise(1, value);
        if (!std::isfinite(value)) tally.raise(2, -static_cast<double>(domain.offset_of(cell)));
        if (with_sketch) add_to_sketch(&tally.sum[1], domain.offset_of(cell), std::array{value});
      });

  Measurement result{
      total.sum[0] * grid.cell_volume(), -total.maximum[0], total.maximum[1], {}, {}};
  std::copy_n(&total.sum[1], sketch_size, result.sketch.begin());
  if (std::isfinite(total.maximum[2])) {
    result.diverged_cell = domain.cell_at(static_cast<std::int64_t>(-total.maximum[2]));
  }
  return result;
}

template <class Real>
void read_field(const FieldView<Real>& field, const Box& box, void* target) {
  gather_box<Real>(
      box, 1, KOKKOS_LAMBDA(const Index3& cell, Real* value) { *value = field.at(cell); }, target);
}

template <class Real>
void write_field(const FieldView<Real>& field, const Box& box, const void* source) {
  scatter_box<Real>(
      box, 1, KOKKOS_LAMBDA(const Index3& cell, const Real* value) { field.at(cell) = *value; },
      source);
}

template <class Real>
class ExplicitSolver final : public Solver {
 public:
  explicit ExplicitSolver(const Settings& settings)
      : grid_(settings.grid),
        layout_(grid_, sizeof(Real)),
        stencil_(stencil_of(settings)),
        dt_(settings.dt),
        faces_(settings),
        now_(allocate<Real>("kernos::diffusion::value", layout_.size)),
        next_(allocate<Real>("kernos::diffusion::next_value", layout_.size)) {
    fill(field(), grid_, settings.initial_value);
  }

  void advance(std::int64_t steps) override {
    for (std::int64_t k = 0; k < steps; ++k) {
      explicit_step(now_.data(), next_.data(), layout_, stencil_, faces_.rules());
      std::swap(now_, next_);
      resume_at(step_ + 1);
    }
  }

  std::int64_t step() const override { return step_; }

  Measurement measure(bool with_sketch) const override {
    return measure_field(field(), grid_, with_sketch);
  }

  std::vector<double> sample(const std::vector<Index3>& cells) override {
    return sampler_.read(cells, field());
  }

  FieldAccess state() override {
    return {"value", element_of<Real>(), 1,
            [this](const Box& box, void* target) { read_field(field(), box, target); },
            [this](const Box& box, const void* source) { write_field(field(), box, source); }};
  }

  void resume_at(std::int64_t step) override {
    step_ = step;
    faces_.prepare_step(static_cast<double>(step) * dt_);
  }

 private:
  FieldView<Real> field() const { return {now_.data(), layout_}; }

  Grid grid_;
  Layout layout_;
  Stencil stencil_;
  double dt_;
  Faces<Real> faces_;
  Array<Real> now_;
  Array<Real> next_;
  CellSampler<double> sampler_;
  std::int64_t step_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_solver(const Settings& settings) {
  return make_in<Solver, ExplicitSolver>(settings.precision, settings);
}

double memory_needed(const Settings& settings) {
  const std::int64_t value_bytes = bytes_of(settings.precision);
  std::int64_t values = 2 * Layout(settings.grid, value_bytes).size;
  for (int face = 0; face < face_count; ++face) {
    if (settings.is_driven(face)) values += settings.grid.layer_on(face).size();
  }
  return static_cast<double>(values) * static_cast<double>(value_bytes);
}

}  // namespace kernos::diffusion
