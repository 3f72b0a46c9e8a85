#include "kernos/linear/cell_level.hpp"

namespace kernos::linear {
namespace {

// A periodic axis of odd length joins two cells of one colour; its last layer goes apart.
std::vector<Box> parts_without_seams(const Grid& grid) {
  std::vector<Box> parts{grid.domain()};
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid.periodic[axis] || grid.cells[axis] == 1 || grid.cells[axis] % 2 == 0) continue;
    for (std::size_t k = parts.size(); k-- > 0;) {
      Box seam = parts[k];
      seam.low[axis] = --parts[k].high[axis];
      parts.push_back(seam);
    }
  }
  for (Box& part : parts) part = overlap(part, grid.owned);
  return parts;
}

}  // namespace

CellLevel::CellLevel(const Grid& grid, const Layout& layout, Exchange halo,
                     Array<float> inverse_diagonal)
    : owned_(grid.owned),
      layout_(layout),
      halo_(std::move(halo)),
      parts_(parts_without_seams(grid)),
      inverse_diagonal_(std::move(inverse_diagonal)) {}

void CellLevel::start_red(const CellVectors& vectors) const {
  const int own_red = own(red);
  const float* const inverse_diagonal = inverse_diagonal_.data();
  for_each_site(
      "kernos::multigrid::start_red", layout_, owned_, 0, KOKKOS_LAMBDA(const Site& site) {
        const float value = inverse_diagonal[site.offset] *
                            static_cast<float>(vectors.scale * vectors.residual[site.offset]);
        vectors.correction[site.offset] = site.colour() == own_red ? value : 0;
      });
  share(vectors);
}

void CellLevel::prolong(const CellVectors& vectors, const Transfer& transfer,
                        const float* coarse) const {
  const int* const parents = transfer.parents.data();
  for_each_site(
      "kernos::multigrid::prolong_cells", layout_, owned_, 0, KOKKOS_LAMBDA(const Site& site) {
        const int parent = parents[site.offset];
        vectors.correction[site.offset] += parent == Transfer::none ? 0 : coarse[parent];
      });
  share(vectors);
}

}  // namespace kernos::linear
