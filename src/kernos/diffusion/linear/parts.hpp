// The parts of the medium that hang together.
#pragma once

#include "kernos/diffusion/linear/equation.hpp"

namespace kernos::diffusion {

// For each cell, the lowest offset in its part. No link crosses the periodic faces of `cut_axis`.
Array<int> find_parts(const Equation& equation, int cut_axis = -1);

// The sum of term(site) over each part, at the offset that names the part.
template <class Term>
Array<double> sum_by_part(const Equation& equation, const Array<int>& parts, const Term& term) {
  constexpr std::int64_t run = 32;
  const Layout layout = equation.model.layout;
  Array<double> sums = allocate_zeros<double>("kernos::diffusion::part_sums", layout.size);
  const Box owned = equation.owned;
  Box runs = owned;
  runs.high[0] = runs.low[0] + divide_up(owned.extent(0), run);
  // One atomic for each stretch of a part, since most cells are in the same one.
  for_each_cell(
      "kernos::diffusion::sum_by_part", runs, KOKKOS_LAMBDA(Index3 cell) {
        cell[0] = owned.low[0] + (cell[0] - owned.low[0]) * run;
        double sum = 0;
        for (const std::int64_t end = std::min(cell[0] + run, owned.high[0]); cell[0] < end;) {
          const Site site = site_at(layout, cell);
          sum += term(site);
          if (++cell[0] < end && parts(site.offset + 1) == parts(site.offset)) continue;
          if (sum != 0) Kokkos::atomic_add(&sums(parts(site.offset)), sum);
          sum = 0;
        }
      });
  return sums;
}

}  // namespace kernos::diffusion
