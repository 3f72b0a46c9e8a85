// An operator with its preconditioner: red-black Gauss-Seidel on the cells, around a solve on the
// coarse levels. It stores single precision, in units that bring the largest diagonal and residual
// to 1.
#pragma once

#include "kernos/linear/cell_level.hpp"
#include "kernos/linear/coarse_levels.hpp"
#include "kernos/linear/coarsen.hpp"

namespace kernos::linear {

template <class Stencil>
class Multigrid final : public Operator {
 public:
  Multigrid(const Stencil& stencil, const Grid& grid, const Exchange& halo)
      : Multigrid(stencil, grid, halo, survey(stencil, grid.owned)) {}

  std::int64_t size() const override { return stencil_.layout().size; }

  void multiply(const float* direction, double* product) const override {
    const Stencil stencil = stencil_;
    for_each_site(
        "kernos::linear::multiply", stencil.layout(), cells_.owned(), stencil.absorbing_faces(),
        KOKKOS_LAMBDA(const Site& site) {
          product[site.offset] = row_product(stencil, site, direction);
        });
    cells_.multiply_rows(direction, product);
  }

  // The way up mirrors the way down, which keeps the cycle symmetric.
  double precondition(const double* residual, double largest_residual,
                      float* correction) const override {
    const CellVectors vectors{residual, 1 / largest_residual, correction};
    cells_.start_red(vectors);
    for (const Box& part : cells_.parts()) relax(vectors, black, part);
    if (coarse_.first().all_nodes > 0) {
      restrict_residual(vectors);
      cells_.prolong(vectors, transfer_, coarse_.solve());
    }
    for (const int colour : {black, red}) {
      for (std::size_t k = cells_.parts().size(); k-- > 0;)
        relax(vectors, colour, cells_.parts()[k]);
    }
    return largest_residual * scale_;
  }

  // These two are public only because nvcc wants that of a function with a kernel in it.
  void relax(const CellVectors& vectors, int colour, const Box& part) const {
    const Stencil stencil = stencil_;
    const double scale = scale_;
    const float* const inverse_diagonal = cells_.inverse_diagonal();
    for_each_site_of_colour(
        "kernos::multigrid::relax_cells", stencil.layout(), part, cells_.own(colour),
        KOKKOS_LAMBDA(const Site& site) {
          double pull = 0;
          visit_neighbours(stencil, site, [&](std::int64_t other, double conductance) {
            pull = multiply_add(conductance, static_cast<double>(vectors.correction[other]), pull);
          });
          const double gain =
              multiply_add(scale, pull, vectors.scale * vectors.residual[site.offset]);
          vectors.correction[site.offset] =
              inverse_diagonal[site.offset] * static_cast<float>(gain);
        });
    cells_.relax_rows(vectors, colour, part, false);
    cells_.share(vectors);
  }

  void restrict_residual(const CellVectors& vectors) const {
    const Stencil stencil = stencil_;
    const double scale = scale_;
    // The black cells have just been solved, unless a seam lets them disturb each other.
    const CellGraph<Stencil> level{stencil, scale,
                                   cells_.parts().size() == 1 ? cells_.own(red) : either_colour};
    restrict_to(coarse_.first(), coarse_.right_side(), level, transfer_,
                CellResidual<Stencil>{stencil, scale, vectors});
  }

 private:
  Multigrid(const Stencil& stencil, const Grid& grid, const Exchange& halo,
            const Reduction<3>& surveyed)
      : stencil_(stencil),
        scale_(surveyed.maximum[0] > 0 ? 1 / surveyed.maximum[0] : 1),
        cells_(grid, stencil.layout(), halo, invert_diagonal(stencil, grid.owned, scale_),
               rows_of(stencil), scale_),
        coarse_(coarsen_cells(halo, {grid, surveyed.sum})) {}

  CoarseLevels coarsen_cells(const Exchange& halo, LevelPlan plan) {
    plan.is_directed = is_directed<Stencil>;
    Graph first = coarsen(CellGraph<Stencil>{stencil_, scale_}, size(), halo, plan, transfer_);
    return {std::move(first), plan};
  }

  Stencil stencil_;
  double scale_;  // of the matrix
  CellLevel cells_;
  Transfer transfer_;
  CoarseLevels coarse_;
};

}  // namespace kernos::linear
