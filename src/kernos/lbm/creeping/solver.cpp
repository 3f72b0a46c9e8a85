#include "kernos/lbm/creeping/solver.hpp"

#include "kernos/lbm/creeping/readout.hpp"
#include "kernos/lbm/creeping/survey.hpp"
#include "kernos/lbm/creeping/system.hpp"
#include "kernos/linear/symmlq.hpp"

namespace kernos::lbm {
namespace {

template <class Real>
class Creeping final : public CreepingSolver {
 public:
  explicit Creeping(const Sample& sample) : sample_(sample), survey_(survey_pores(sample)) {}

  const PoreSpace& pore_space() const override { return survey_.space; }

  Seepage solve(int axis, const linear::Stopping& stopping) override {
    axis_ = axis;
    motions_ = {};
    if (survey_.space.connected_along[axis] == 0) return {};
    Pores pores(sample_, survey_.flowing[axis], bit_of(2 * axis) | bit_of(2 * axis + 1));
    pores.place_walls(sample_.links);
    Array<Real> solution;
    linear::Response response;
    {
      // The multigrid has given back its scratch memory before the vectors take theirs.
      const PoreSystem<Real> system(pores, grid_, axis);
      solution = allocate_zeros<Real>("kernos::creeping::solution", unknown_count * pores.count());
      response = linear::Symmlq<Real>(std::ssize(solution)).solve(system, solution, stopping);
    }
    const UnknownsView<const Real> state{solution.data(), pores.count()};
    Seepage seepage = measure_seepage(pores.view(), grid_, axis, state, response.value);
    seepage.error = response.error;
    seepage.velocity_error = response.field_error;
    seepage.steps = response.iterations;
    motions_ = motions_for_files(pores.view(), grid_, axis, state, seepage.permeability[axis]);
    return seepage;
  }

  std::vector<FieldAccess> fields() const override {
    const FluidIndex index{survey_.flowing[axis_].data()};
    return {motion_field("velocity", layout_of(sample_), index, motions_, 0, 3),
            motion_field("pressure", layout_of(sample_), index, motions_, 3, 1)};
  }

  void resume_after(int axis) override {
    axis_ = axis;
    motions_ =
        allocate_zeros<Real>("kernos::creeping::motions", 4 * number_fluid(survey_.flowing[axis]));
  }

 private:
  const Sample& sample_;
  const Grid& grid_ = sample_.settings.grid;
  Survey survey_;
  int axis_ = 0;
  Array<Real> motions_;
};

}  // namespace

std::unique_ptr<CreepingSolver> make_creeping_solver(const Sample& sample) {
  return make_in<CreepingSolver, Creeping>(sample.settings.precision, sample);
}

double memory_needed(const Sample& sample) {
  const auto cells = static_cast<double>(sample.labels.box().size());
  const std::vector<std::uint8_t>& labels = sample.labels.values();
  const double pores = labels.empty() ? cells : static_cast<double>(std::ranges::count(labels, 0));
  // Five vectors, the links, and as measured the four multigrids.
  const std::int64_t bytes = 5 * std::int64_t{unknown_count} * bytes_of(sample.settings.precision) +
                             8 + 80 + (sample.links.list.empty() ? 0 : 4 * pair_count);
  return pores * static_cast<double>(bytes) + 3.5 * cells;
}

}  // namespace kernos::lbm
