// An operator that has nothing to do with the diffusion solver, as a Darcy problem would bring one.
#include "kernos/linear/multigrid.hpp"

#include <numbers>

#include "kernos/core/vector.hpp"
#include "kernos/linear/conjugate_gradients.hpp"
#include "support.hpp"

namespace kernos::linear {
namespace {

// Conducts 1, 2 and 3 along the axes of a periodic box, and leaks a little everywhere.
struct LeakyStencil {
  static constexpr double leak = 1e-4;
  Layout cells;

  KERNOS_INLINE const Layout& layout() const { return cells; }
  KERNOS_INLINE unsigned absorbing_faces() const { return 0; }
  KERNOS_INLINE double conductance(const Site& /*site*/, int face) const {
    return 1 + axis_of(face);
  }
  KERNOS_INLINE double absorption(const Site& /*site*/) const { return leak; }
  KERNOS_INLINE bool is_held(std::int64_t /*offset*/) const { return false; }
};

Balance leaky_residual(const LeakyStencil& stencil, const Box& box, const double* source,
                       const double* field, double* residual) {
  const auto total = reduce_cells<Reduction<3>>(
      "residual", box, KOKKOS_LAMBDA(const Index3& cell, Reduction<3>& partial) {
        const Site site = site_at(stencil.layout(), cell);
        const double own = field[site.offset];
        double left = source[site.offset] - LeakyStencil::leak * own;
        visit_neighbours(stencil, site, [&](std::int64_t other, double conductance) {
          left += conductance * (field[other] - own);
        });
        residual[site.offset] = left;
        partial.sum[0] += left;
        partial.sum[1] += std::abs(source[site.offset]) / 2;
        partial.sum[2] += own * (source[site.offset] - left);
        partial.raise(0, std::abs(left));
      });
  return {total.sum[0], total.sum[1], total.sum[2], total.maximum[0]};
}

// A wave is an eigenvector, so the answer is the source over its eigenvalue.
std::int64_t iterations_for_a_wave(std::int64_t side) {
  const Grid grid{.cells = {side, side + 1, side}, .periodic = {true, true, true}};
  const LeakyStencil stencil{Layout(grid, sizeof(double))};
  Vector3 wave{};
  double eigenvalue = LeakyStencil::leak;
  for (int axis = 0; axis < 3; ++axis) {
    wave[axis] = 2 * std::numbers::pi / grid.length(axis);
    eigenvalue += (1 + axis) * 2 * (1 - std::cos(wave[axis]));
  }
  std::vector<double> wanted(stencil.cells.size);
  std::vector<double> given = wanted;
  visit_cells(grid.owned, [&](const Index3& cell) {
    const std::int64_t offset = stencil.cells.offset_of(cell);
    wanted[offset] = std::sin(dot(wave, grid.centre(cell)));
    given[offset] = eigenvalue * wanted[offset];
  });
  const Array<double> source = to_device("source", given);
  const Array<double> field = allocate_zeros<double>("field", stencil.cells.size);
  const ConjugateGradients method(
      std::make_unique<Multigrid<LeakyStencil>>(stencil, grid, Exchange()));
  const Convergence reached = method.solve(
      [&](const double* values, double* residual) {
        return leaky_residual(stencil, grid.owned, source.data(), values, residual);
      },
      field.data(), {1e-10, 100});
  EXPECT_TRUE(test::all_close(to_host(field), wanted, 1e-8));
  return reached.iterations;
}

TEST(AnyOperator, IsSolvedInAboutAsManyIterationsOnAnyGrid) {
  const std::int64_t coarse = iterations_for_a_wave(16);
  EXPECT_GT(coarse, 1);
  EXPECT_LE(iterations_for_a_wave(64), coarse * 3 / 2);
}

}  // namespace
}  // namespace kernos::linear
