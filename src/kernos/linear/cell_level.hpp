// The multigrid's finest level, which is the cells themselves.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/linear/graph.hpp"
#include "kernos/linear/operator.hpp"
#include "kernos/linear/rows.hpp"

namespace kernos::linear {

inline constexpr int red = 0;
inline constexpr int black = 1;
inline constexpr int either_colour = 2;

struct CellVectors {
  const double* residual;
  double scale;  // of the residual
  float* correction;
};

// All that needs no stencil.
class CellLevel {
 public:
  CellLevel(const Grid& grid, const Layout& layout, Exchange halo, Array<float> inverse_diagonal,
            const Rows& rows = {}, double scale = 1);

  const Box& owned() const { return owned_; }
  // In none of them do two neighbours share a colour.
  const std::vector<Box>& parts() const { return parts_; }
  const float* inverse_diagonal() const { return inverse_diagonal_.data(); }

  // A colour of the whole domain, as this rank's local indices have it.
  int own(int colour) const {
    return colour ^ static_cast<int>((owned_.low[0] + owned_.low[1] + owned_.low[2]) % 2);
  }

  // The first half-sweep, from a correction of 0.
  void start_red(const CellVectors& vectors) const;
  void prolong(const CellVectors& vectors, const Transfer& transfer, const float* coarse) const;

  // These redo the cells that have rows, after a kernel that took them for plain ones.
  void multiply_rows(const float* direction, double* product) const;
  void relax_rows(const CellVectors& vectors, int colour, const Box& part, bool is_start) const;

  void share(const CellVectors& vectors) const { halo_.fill_ghosts(vectors.correction); }

 private:
  Box owned_;
  Layout layout_;
  Exchange halo_;
  std::vector<Box> parts_;
  Array<float> inverse_diagonal_;
  Rows rows_;
  double scale_;  // of the matrix
};

template <class Stencil>
inline constexpr bool has_rows = requires(Stencil stencil) {
  stencil.rows;
};

template <class Stencil>
Rows rows_of([[maybe_unused]] const Stencil& stencil) {
  if constexpr (has_rows<Stencil>) {
    return stencil.rows;
  } else {
    return {};
  }
}

struct RowNode {
  int offset;
  int row;
};

// The cells as nodes and edges, like GraphView. A held cell has no edges, so it gets no parent.
template <class Stencil>
struct CellGraph {
  Stencil stencil;
  double scale;
  int colour = either_colour;

  template <class Visit>
  KERNOS_INLINE void visit_nodes(int x, int y, int z, const Visit& visit) const {
    if (colour != either_colour && (x + y + z) % 2 != colour) return;
    if constexpr (has_rows<Stencil>) {
      if (const int cell = stencil.rows.number_of(stencil.layout().offset(x, y, z)); cell >= 0) {
        const RowLayout::Group group = stencil.rows.group(cell);
        for (int k = 0; k < group.count; ++k) visit(RowNode{group.offset_of(k), group.first + k});
        return;
      }
    }
    visit(site_at(stencil.layout(), x, y, z));
  }

  template <class Visit>
  KERNOS_INLINE void visit_edges(const RowNode& node, const Visit& visit) const {
    stencil.rows.visit_links(node.row, [&](int other, double conductance) {
      const auto weight = static_cast<float>(conductance * scale);
      if (weight > 0 && other != node.offset) visit(other, weight);
    });
  }

  KERNOS_INLINE float absorption(const RowNode& node) const {
    return static_cast<float>(stencil.rows.absorptions[node.row] * scale);
  }

  template <class Visit>
  KERNOS_INLINE void visit_edges(const Site& site, const Visit& visit) const {
    if (stencil.is_held(site.offset)) return;
    visit_neighbours(stencil, site, [&](std::int64_t other, double conductance) {
      const auto weight = static_cast<float>(conductance * scale);
      if (weight > 0) visit(static_cast<int>(other), weight);
    });
  }

  KERNOS_INLINE float absorption(const Site& site) const {
    return static_cast<float>(stencil.absorption(site) * scale);
  }
};

template <class Stencil>
struct CellResidual {
  Stencil stencil;
  double scale;
  CellVectors vectors;

  KERNOS_INLINE float operator()(const Site& site) const {
    return less(site.offset, row_product(stencil, site, vectors.correction));
  }
  KERNOS_INLINE float operator()(const RowNode& node) const {
    return less(node.offset, stencil.rows.product(node.row, vectors.correction));
  }
  KERNOS_INLINE float less(std::int64_t offset, double product) const {
    return static_cast<float>(vectors.scale * vectors.residual[offset] - scale * product);
  }
};

template <class Stencil>
inline constexpr bool is_directed = requires {
  Stencil::is_directed;
};

// Raises the maximum to the largest term of the rows.
Reduction<3> largest_in(const Rows& rows, Reduction<3> so_far);

// Sums of the conductances along each axis, and the largest term of any diagonal.
template <class Stencil>
Reduction<3> survey(const Stencil& stencil, const Box& owned) {
  const auto own = reduce_cells<Reduction<3>>(
      "kernos::multigrid::survey", owned, KOKKOS_LAMBDA(const Index3& cell, Reduction<3>& partial) {
        const Site site = site_at(stencil.layout(), cell);
        unroll<3>([&](auto axis) {
          double conductance = stencil.conductance(site, 2 * axis);
          if constexpr (is_directed<Stencil>)
            conductance = std::max(conductance, stencil.conductance(site, 2 * axis + 1));
          partial.sum[axis] += conductance;
          partial.raise(0, conductance);
        });
        partial.raise(0, stencil.absorption(site));
      });
  return largest_in(rows_of(stencil), own).over_ranks();
}

template <class Stencil>
Array<float> invert_diagonal(const Stencil& stencil, const Box& owned, double scale) {
  Array<float> inverse =
      allocate<float>("kernos::multigrid::inverse_diagonal", stencil.layout().size);
  float* const entries = inverse.data();
  for_each_site(
      "kernos::multigrid::invert_diagonal", stencil.layout(), owned, stencil.absorbing_faces(),
      KOKKOS_LAMBDA(const Site& site) {
        double diagonal = stencil.absorption(site);
        visit_neighbours(stencil, site, [&](std::int64_t /*other*/, double conductance) {
          diagonal += conductance;
        });
        const bool is_free = diagonal * scale > 1e-36 && !stencil.is_held(site.offset);
        entries[site.offset] = is_free ? static_cast<float>(1 / (diagonal * scale)) : 0;
      });
  return inverse;
}

}  // namespace kernos::linear
