#include "kernos/lbm/storage/sparse_tables.hpp"

#include "kernos/device/reduce.hpp"
#include "kernos/lbm/storage/routes.hpp"
#include "kernos/lbm/storage/strides.hpp"

namespace kernos::lbm {
namespace {

void find_odd_slots(SparseTables& tables, const Settings& settings, const Layout& layout) {
  const std::span<const Direction> directions = directions_of(settings.lattice);
  const std::int64_t stride = tables.stride;
  const FluidIndex index{tables.words.data()};
  tables.odd_slots = allocate_zeros<std::uint32_t>("kernos::lbm::odd_slots",
                                                   (std::ssize(directions) - 1) * stride);
  for (int i = 1; i < std::ssize(directions); ++i) {
    const Direction c = directions[i];
    std::uint32_t* const slots = tables.odd_slots.data() + (i - 1) * stride;
    const std::int64_t even = i % 2 == 1 ? stride : 0;
    for_each_cell(
        "kernos::lbm::find_odd_slots", settings.grid.owned, KOKKOS_LAMBDA(const Index3& cell) {
          const std::int64_t own = layout.offset_of(cell);
          if (!index.holds(own)) return;
          const std::array<int, 3> at = layout.local(cell);
          std::int64_t other = own;
          unsigned faces = 0;
          for (int axis = 0; axis < 3; ++axis) {
            const Axis& along = layout.axes[axis];
            faces |= along.faces_at(at[axis]);
            other += along.step(at[axis], c[axis]);
          }
          const bool stays = (faces & faces_crossed(c)) != 0 || !index.holds(other);
          slots[index.number(own)] = static_cast<std::uint32_t>(
              stays ? even + index.number(own) : stride - even + index.number(other));
        });
  }
}

std::vector<std::uint32_t> list_rim(const Settings& settings, const Layout& layout,
                                    const FluidIndex& on_host) {
  std::vector<std::uint32_t> offsets;
  for (int face = 0; face < face_count; ++face) {
    const Grid& grid = settings.grid;
    if (!grid.has_ghosts(face) && !(grid.is_bounded(face) && settings.is_driven(face))) continue;
    visit_cells(grid.layer_on(face), [&](const Index3& cell) {
      const std::int64_t offset = layout.offset_of(cell);
      if (on_host.holds(offset)) offsets.push_back(static_cast<std::uint32_t>(offset));
    });
  }
  std::ranges::sort(offsets);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  return offsets;
}

void list_links(SparseTables& tables, const Array<Link>& links, const Array<double>& momentum) {
  const FluidIndex index{tables.words.data()};
  const Array<CellLinks> cells = tables.cell_links;
  const auto is_plain = KOKKOS_LAMBDA(std::int64_t k) {
    return links(k).via_mirror ||
           (links(k).fraction == 0.5F && (momentum.size() == 0 || momentum(k) == 0));
  };
  for_each_index(
      "kernos::lbm::mark_links", std::ssize(links), KOKKOS_LAMBDA(std::int64_t k) {
        if (is_plain(k)) return;
        Kokkos::atomic_fetch_or(&cells(index.number(links(k).fluid)).directions,
                                1U << links(k).direction);
      });
  const std::int64_t count = number_entries<CellLinks, &CellLinks::first>(
      cells, KOKKOS_LAMBDA(const CellLinks& cell) { return count_bits(cell.directions); });
  if (count > std::numeric_limits<std::uint32_t>::max())
    throw std::runtime_error("the sparse layout takes 2^32 links on a rank; use more ranks");
  const Array<float> fractions = tables.fractions =
      allocate<float>("kernos::lbm::fractions", count);
  const Array<double> walls = tables.wall_momentum =
      allocate<double>("kernos::lbm::wall_momentum", momentum.size() > 0 ? count : 0);
  for_each_index(
      "kernos::lbm::list_links", std::ssize(links), KOKKOS_LAMBDA(std::int64_t k) {
        if (is_plain(k)) return;
        const std::uint32_t number = cells(index.number(links(k).fluid)).number(links(k).direction);
        fractions(number) = links(k).fraction;
        if (walls.size() > 0) walls(number) = momentum(k);
      });
}

void set_apart(const SparseTables& tables, const Grid& grid, const Layout& layout) {
  const FluidIndex index{tables.words.data()};
  const Array<CellLinks> cells = tables.cell_links;
  const Array<std::uint32_t> rim = tables.rim;
  const auto mark = KOKKOS_LAMBDA(std::int64_t offset) {
    if (index.holds(offset)) cells(index.number(offset)).directions |= 1U << CellLinks::apart;
  };
  for_each_index(
      "kernos::lbm::set_rim_apart", std::ssize(rim),
      KOKKOS_LAMBDA(std::int64_t k) { mark(rim(k)); });
  for (const Neighbour& neighbour : neighbours_of(grid)) {
    for_each_cell(
        "kernos::lbm::set_ghosts_apart", neighbour.ghosts,
        KOKKOS_LAMBDA(const Index3& cell) { mark(layout.offset_of(cell)); });
  }
  wait_for_device();
}

}  // namespace

SparseTables::SparseTables(const Settings& settings, const geometry::LabelView& labels,
                           const Array<Link>& links, const Array<double>& links_momentum) {
  const Layout layout(settings.grid, bytes_of(settings.precision));
  words = mark_fluid(layout, labels);
  count = number_fluid(words);
  stride = array_stride(count, bytes_of(settings.precision));
  find_odd_slots(*this, settings, layout);
  rim = to_device("kernos::lbm::rim", list_rim(settings, layout, {to_host(words).data()}));
  cell_links = allocate_zeros<CellLinks>("kernos::lbm::cell_links", count);
  list_links(*this, links, links_momentum);
  set_apart(*this, settings.grid, layout);
  if (fractions.size() == 0 && rim.size() == 0 && settings.grid.owned == settings.grid.domain())
    cell_links = {};
}

std::vector<Route> SparseTables::routes(const Settings& settings) const {
  const Layout layout(settings.grid, bytes_of(settings.precision));
  const std::vector<FluidWord> on_host = to_host(words);
  const FluidIndex index{on_host.data()};
  return population_routes(settings, [&](int array, const Index3& cell, const Index3& source) {
    const bool is_used =
        index.holds(layout.offset_of(cell)) && index.holds(layout.offset_of(source));
    return is_used ? std::optional(array * stride + index.number(layout.offset_of(cell)))
                   : std::nullopt;
  });
}

}  // namespace kernos::lbm
