// The listed cells on the device: which node is where, and what it is linked to.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/device/exchange.hpp"
#include "kernos/device/sites.hpp"
#include "kernos/diffusion/network/network.hpp"
#include "kernos/linear/rows.hpp"

namespace kernos::diffusion {

// A whole cell, or a piece of a listed one. Only a cell's first node may step to a neighbour.
struct Node : Site {
  int row = -1;
};

struct NodeView : linear::RowLayout {
  struct Detail {
    int cell;
    int form;
  };

  int all_rows = 0;                  // with the ghosts'
  const int* first_walls = nullptr;  // by row, among the open ones
  const Detail* details = nullptr;
  const NodeForm* forms = nullptr;
  const LinkForm* link_forms = nullptr;
  const WallForm* wall_forms = nullptr;

  KERNOS_INLINE const NodeForm& form(int row) const { return forms[details[row].form]; }

  KERNOS_INLINE Node node(const Layout& layout, int row) const {
    const auto [x, y, z] = cells[details[row].cell].index;
    Node found{site_at(layout, x, y, z), row};
    found.offset = rows[row].offset;
    return found;
  }

  KERNOS_INLINE Node first_node(const Site& site) const {
    const int cell = number_of(site.offset);
    return {site, cell < 0 ? -1 : cells[cell].first_row};
  }

  KERNOS_INLINE bool is_first(const Node& node) const {
    return node.row < 0 || node.offset < first_extra;
  }
  KERNOS_INLINE double volume(const Node& node) const {
    return node.row < 0 ? 1 : form(node.row).volume;
  }
};

constexpr Index3 cell_of(const Layout& layout, const Site& site) {
  return shifted(layout.corner, {site.index[0], site.index[1], site.index[2]});
}

// With room for all nodes.
Layout layout_for(const Settings& settings, std::int64_t value_bytes, int ghost_depth = 1);

class NodeList {
 public:
  // Empty without a network.
  NodeList(const Network* network, const Layout& layout);

  const NodeView& view() const { return view_; }
  int link_count() const { return static_cast<int>(others_.size()); }
  int wall_count() const { return wall_count_; }

  // With the further nodes of the cells that they name.
  std::vector<Route> extended(std::vector<Route> routes) const;

 private:
  NodeView view_;
  int wall_count_ = 0;
  Array<int> numbers_, others_, first_walls_;
  Array<linear::RowCell> cells_;
  Array<linear::Row> rows_;
  Array<NodeView::Detail> details_;
  Array<NodeForm> forms_;
  Array<LinkForm> link_forms_;
  Array<WallForm> wall_forms_;
};

// From an array by row to a field, and back.
template <class Real>
void copy_to_nodes(const NodeView& nodes, const Real* by_row, Real* field) {
  for_each_index(
      "kernos::diffusion::copy_to_nodes", nodes.owned_rows,
      KOKKOS_LAMBDA(std::int64_t row) { field[nodes.rows[row].offset] = by_row[row]; });
}

template <class Real>
void copy_from_nodes(const NodeView& nodes, const Real* field, Real* by_row) {
  for_each_index(
      "kernos::diffusion::copy_from_nodes", nodes.owned_rows,
      KOKKOS_LAMBDA(std::int64_t row) { by_row[row] = field[nodes.rows[row].offset]; });
}

void label_pieces(const NodeView& nodes, std::uint8_t* labels);

}  // namespace kernos::diffusion
