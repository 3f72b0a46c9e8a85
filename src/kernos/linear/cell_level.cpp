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

template <int Most>
KERNOS_INLINE void relax_cell(const Rows& rows, const RowLayout::Group& group,
                              const CellVectors& vectors, double scale, bool is_start) {
  CellSystem<double, Most> system(group.count);
  visit_places<Most>(group.count, [&](int place) {
    double diagonal = rows.absorptions[group.first + place];
    double pull = vectors.scale / scale * vectors.residual[group.offset_of(place)];
    rows.visit_links(group.first + place, [&](int other, double weight) {
      if (const int inside = group.place_of(other); inside >= 0) {
        if (inside < place) system.weight(place, inside) += weight;
        return;
      }
      diagonal += weight;
      if (!is_start) pull += weight * static_cast<double>(vectors.correction[other]);
    });
    system.absorptions[place] = diagonal * scale > 1e-36 ? diagonal : 0;
    system.values[place] = pull;
  });
  system.solve();
  visit_places<Most>(group.count, [&](int place) {
    vectors.correction[group.offset_of(place)] = static_cast<float>(system.values[place]);
  });
}

}  // namespace

Reduction<3> largest_in(const Rows& rows, Reduction<3> so_far) {
  so_far.join(reduce_indices<Reduction<3>>(
      "kernos::multigrid::survey_rows", rows.owned_rows,
      KOKKOS_LAMBDA(std::int64_t row, Reduction<3> & partial) {
        partial.raise(0, rows.absorptions[row]);
        rows.visit_links(static_cast<int>(row),
                         [&](int /*other*/, double weight) { partial.raise(0, weight); });
      }));
  return so_far;
}

CellLevel::CellLevel(const Grid& grid, const Layout& layout, Exchange halo,
                     Array<float> inverse_diagonal, const Rows& rows, double scale)
    : owned_(grid.owned),
      layout_(layout),
      halo_(std::move(halo)),
      parts_(parts_without_seams(grid)),
      inverse_diagonal_(std::move(inverse_diagonal)),
      rows_(rows),
      scale_(scale) {}

void CellLevel::start_red(const CellVectors& vectors) const {
  const int own_red = own(red);
  const float* const inverse_diagonal = inverse_diagonal_.data();
  for_each_site(
      "kernos::multigrid::start_red", layout_, owned_, 0, KOKKOS_LAMBDA(const Site& site) {
        const float value = inverse_diagonal[site.offset] *
                            static_cast<float>(vectors.scale * vectors.residual[site.offset]);
        vectors.correction[site.offset] = site.colour() == own_red ? value : 0;
      });
  relax_rows(vectors, red, owned_, true);
  share(vectors);
}

void CellLevel::multiply_rows(const float* direction, double* product) const {
  const Rows rows = rows_;
  for_each_index(
      "kernos::linear::multiply_rows", rows.owned_rows, KOKKOS_LAMBDA(std::int64_t row) {
        product[rows.rows[row].offset] = rows.product(static_cast<int>(row), direction);
      });
}

void CellLevel::relax_rows(const CellVectors& vectors, int colour, const Box& part,
                           bool is_start) const {
  const Rows rows = rows_;
  const double scale = scale_;
  const int own_colour = own(colour);
  const Box local = shifted(part, negated(owned_.low));
  for_each_index(
      "kernos::multigrid::relax_rows", rows.owned_cells, KOKKOS_LAMBDA(std::int64_t cell) {
        const auto [x, y, z] = rows.cells[cell].index;
        const bool is_due = (x + y + z) % 2 == own_colour && local.contains({x, y, z});
        if (!is_due && !is_start) return;
        const RowLayout::Group group = rows.group(static_cast<int>(cell));
        if (!is_due) {
          for (int k = 1; k < group.count; ++k) vectors.correction[group.offset_of(k)] = 0;
        } else if (group.count <= 2) {
          relax_cell<2>(rows, group, vectors, scale, is_start);
        } else {
          relax_cell<most_nodes_in_a_cell>(rows, group, vectors, scale, is_start);
        }
      });
}

void CellLevel::prolong(const CellVectors& vectors, const Transfer& transfer,
                        const float* coarse) const {
  const int* const parents = transfer.parents.data();
  for_each_site(
      "kernos::multigrid::prolong_cells", layout_, owned_, 0, KOKKOS_LAMBDA(const Site& site) {
        const int parent = parents[site.offset];
        vectors.correction[site.offset] += parent == Transfer::none ? 0 : coarse[parent];
      });
  const int first_extra = rows_.first_extra;
  for_each_index(
      "kernos::multigrid::prolong_rows", rows_.owned_rows - rows_.owned_cells,
      KOKKOS_LAMBDA(std::int64_t k) {
        const int parent = parents[first_extra + k];
        vectors.correction[first_extra + k] += parent == Transfer::none ? 0 : coarse[parent];
      });
  share(vectors);
}

}  // namespace kernos::linear
