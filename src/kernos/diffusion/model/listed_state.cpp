#include "kernos/diffusion/model/listed_state.hpp"

#include "kernos/diffusion/rounding.hpp"

namespace kernos::diffusion {
namespace {

std::vector<std::int64_t> keys_of_rows(const NodeView& nodes, const Layout& layout,
                                       const Box& domain) {
  const auto keys = allocate<std::int64_t>("kernos::diffusion::row_keys", nodes.owned_rows);
  for_each_index(
      "kernos::diffusion::row_keys", nodes.owned_rows, KOKKOS_LAMBDA(std::int64_t row) {
        keys(row) = domain.offset_of(cell_of(layout, nodes.node(layout, static_cast<int>(row)))) *
                        linear::most_nodes_in_a_cell +
                    row - nodes.cells[nodes.details[row].cell].first_row;
      });
  return to_host(keys);
}

}  // namespace

template <class Real>
void ListedState<Real>::find_order() {
  if (!places_.empty()) return;
  const NodeView& nodes = model_.nodes().view();
  const std::vector<std::int64_t> keys =
      ranks::gathered(keys_of_rows(nodes, model_.layout(), model_.grid().domain()));
  const std::vector<int> counts = ranks::gathered(std::vector{nodes.owned_rows});
  first_own_ = std::accumulate(counts.begin(), counts.begin() + ranks::index(), std::int64_t{0});
  std::vector<std::int64_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int64_t row) { return keys[row]; });
  places_.resize(order.size());
  for (std::int64_t place = 0; place < std::ssize(order); ++place) places_[order[place]] = place;
}

template <class Real>
FieldAccess ListedState<Real>::by_row(const std::string& name, const Array<Real>& array) {
  find_order();
  const std::vector<Real> all = ranks::gathered(to_host(array), ranks::To::first);
  const auto list = std::make_shared<std::vector<Real>>(places_.size());
  for (std::size_t row = 0; row < all.size(); ++row) (*list)[places_[row]] = all[row];
  const auto read = [list](const Box& box, void* target) {
    std::copy_n(&(*list)[box.low[0]], box.size(), static_cast<Real*>(target));
  };
  const auto write = [list](const Box& box, const void* source) {
    std::copy_n(static_cast<const Real*>(source), box.size(), &(*list)[box.low[0]]);
  };
  const auto share = [this, list, array] {
    std::vector<Real> own(array.size());
    for (std::size_t row = 0; row < own.size(); ++row)
      own[row] = (*list)[places_[first_own_ + row]];
    copy_to_device(own.data(), std::ssize(own), array);
  };
  return {name, element_of<Real>(), 1, read, write, share, {{}, {std::ssize(places_), 1, 1}}, true};
}

template <class Real>
FieldAccess ListedState<Real>::of_field(const std::string& name, const Array<Real>& field,
                                        double added) {
  const NodeView nodes = model_.nodes().view();
  const Array<Real> values = allocate<Real>("kernos::diffusion::listed_values", nodes.owned_rows);
  copy_from_nodes(nodes, field.data(), values.data());
  if (added != 0) add_to_all(values, added);
  FieldAccess access = by_row(name, values);
  access.share = [nodes, values, &field, fill_values = access.share] {
    fill_values();
    copy_to_nodes(nodes, values.data(), field.data());
    wait_for_device();
  };
  return access;
}

template class ListedState<float>;
template class ListedState<double>;

}  // namespace kernos::diffusion
