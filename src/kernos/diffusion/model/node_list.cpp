#include "kernos/diffusion/model/node_list.hpp"

#include "kernos/device/scan.hpp"
#include "kernos/device/transfer.hpp"
#include "kernos/geometry/cuts/cut_cell.hpp"

namespace kernos::diffusion {
namespace {

static_assert(geometry::most_pieces <= linear::most_nodes_in_a_cell);

// The arrays that are being filled.
struct Tables {
  int* numbers;
  linear::RowCell* cells;
  linear::Row* rows;
  NodeView::Detail* details;
};

void number_rows(const Network& network, const Layout& layout, const NodeView& nodes,
                 const Tables& tables) {
  const Array<ListedCell> listed = to_device("kernos::diffusion::listed", network.cells);
  const std::int64_t count = std::ssize(listed);
  const Array<int> first_rows = allocate_zeros<int>("kernos::diffusion::first_rows", count + 1);
  for_each_index(
      "kernos::diffusion::count_nodes", count, KOKKOS_LAMBDA(std::int64_t cell) {
        first_rows(cell) = nodes.forms[listed(cell).first_form].pieces;
      });
  exclusive_scan(first_rows);
  for_each_index(
      "kernos::diffusion::number_nodes", count + 1, KOKKOS_LAMBDA(std::int64_t k) {
        const auto cell = static_cast<int>(k);
        const int first = tables.cells[cell].first_row = first_rows(cell);
        if (cell == count) return;
        const auto [x, y, z] = tables.cells[cell].index = listed(cell).index;
        const auto offset = static_cast<int>(layout.offset(x, y, z));
        tables.numbers[offset] = cell;
        for (int row = first; row < first_rows(cell + 1); ++row) {
          tables.rows[row].offset = row == first ? offset : nodes.first_extra + row - cell - 1;
          tables.details[row] = {cell, listed(cell).first_form + row - first};
        }
      });
  wait_for_device();
}

Array<int> first_of_each(const NodeView& nodes, bool of_walls) {
  Array<int> firsts = allocate_zeros<int>("kernos::diffusion::first_borders", nodes.all_rows + 1);
  for_each_index(
      "kernos::diffusion::count_borders", nodes.all_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const NodeForm& form = nodes.form(static_cast<int>(row));
        firsts(row) = of_walls ? form.open_walls : form.links;
      });
  return firsts;
}

Array<int> find_others(const Layout& layout, const NodeView& nodes, linear::Row* rows) {
  const Array<int> first_links = first_of_each(nodes, false);
  Array<int> others = allocate<int>("kernos::diffusion::others", exclusive_scan(first_links));
  for_each_index(
      "kernos::diffusion::link_nodes", nodes.all_rows + 1, KOKKOS_LAMBDA(std::int64_t index) {
        const auto row = static_cast<int>(index);
        rows[row].first_link = first_links(row);
        if (row >= nodes.owned_rows) return;
        const auto [x, y, z] = nodes.cells[nodes.details[row].cell].index;
        const Site site = site_at(layout, x, y, z);
        for (int k = 0; k < nodes.form(row).links; ++k) {
          const LinkForm& link = nodes.link_forms[nodes.form(row).first_link + k];
          const std::int64_t cell =
              link.face == Border::inside ? site.offset : site.beyond(link.face);
          others(first_links(row) + k) =
              link.piece == 0 ? static_cast<int>(cell)
                              : nodes.group(nodes.numbers[cell]).offset_of(link.piece);
        }
      });
  wait_for_device();
  return others;
}

}  // namespace

Layout layout_for(const Settings& settings, std::int64_t value_bytes, int ghost_depth) {
  Layout layout(settings.grid, value_bytes, ghost_depth);
  if (settings.medium.network) layout.size += settings.medium.network->extra_nodes();
  return layout;
}

NodeList::NodeList(const Network* network, const Layout& layout) {
  if (network == nullptr) return;
  view_.numbers = (numbers_ = allocate<int>("kernos::diffusion::cell_numbers", layout.size)).data();
  fill(numbers_, -1);
  view_.cells = (cells_ = allocate<linear::RowCell>("kernos::diffusion::cells",
                                                    std::ssize(network->cells) + 1))
                    .data();
  view_.rows =
      (rows_ = allocate<linear::Row>("kernos::diffusion::rows", network->nodes + 1)).data();
  view_.details =
      (details_ = allocate<NodeView::Detail>("kernos::diffusion::rows", network->nodes)).data();
  view_.forms = (forms_ = to_device("kernos::diffusion::forms", network->forms)).data();
  view_.link_forms = (link_forms_ = to_device("kernos::diffusion::forms", network->links)).data();
  view_.wall_forms = (wall_forms_ = to_device("kernos::diffusion::forms", network->walls)).data();
  view_.first_extra = static_cast<int>(layout.size - network->extra_nodes());
  view_.owned_cells = static_cast<int>(network->owned_cells);
  view_.owned_rows = view_.all_rows = static_cast<int>(network->nodes);
  for (const ListedCell& ghost : std::span(network->cells).subspan(network->owned_cells))
    view_.owned_rows -= network->forms[ghost.first_form].pieces;
  number_rows(*network, layout, view_,
              {numbers_.data(), cells_.data(), rows_.data(), details_.data()});
  view_.others = (others_ = find_others(layout, view_, rows_.data())).data();
  view_.first_walls = (first_walls_ = first_of_each(view_, true)).data();
  wall_count_ = exclusive_scan(first_walls_);
}

std::vector<Route> NodeList::extended(std::vector<Route> routes) const {
  if (view_.numbers == nullptr || routes.empty()) return routes;
  const std::vector<linear::RowCell> cells = to_host(cells_);
  for (Route& route : routes) {
    for (std::vector<std::int64_t>* offsets : {&route.owned, &route.ghosts}) {
      for (const int cell : gather_list(view_.numbers, *offsets)) {
        if (cell < 0) continue;
        for (int row = cells[cell].first_row + 1; row < cells[cell + 1].first_row; ++row)
          offsets->push_back(view_.first_extra + row - cell - 1);
      }
    }
  }
  return routes;
}

void label_pieces(const NodeView& nodes, std::uint8_t* labels) {
  for_each_index(
      "kernos::diffusion::label_pieces", nodes.all_rows, KOKKOS_LAMBDA(std::int64_t row) {
        labels[nodes.rows[row].offset] = nodes.form(static_cast<int>(row)).label;
      });
}

}  // namespace kernos::diffusion
