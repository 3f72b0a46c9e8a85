#include "kernos/lbm/creeping/pores.hpp"

namespace kernos::lbm {
namespace {

// A nearer wall would only slow the solve.
constexpr float least_fraction = 0.05F;

// `walls` are the faces that close a link.
void open_links(const PoreView& pores, const Box& owned, unsigned walls, int* offsets,
                std::uint32_t* bits) {
  for_each_cell(
      "kernos::creeping::open_links", owned, KOKKOS_LAMBDA(const Index3& cell) {
        const std::int64_t offset = pores.layout.offset_of(cell);
        if (!pores.index.holds(offset)) return;
        Pore pore{static_cast<int>(pores.index.number(offset)), static_cast<int>(offset), 0};
        for (int axis = 0; axis < 3; ++axis) {
          if (cell[axis] == owned.low[axis]) pore.bits |= bit_of(Pore::first_end + 2 * axis);
          if (cell[axis] == owned.high[axis] - 1)
            pore.bits |= bit_of(Pore::first_end + 2 * axis + 1);
        }
        for_each_link([&](auto i) {
          if ((crossed<D3Q19, i> & pore.ends() & walls) == 0 &&
              pores.index.holds(pores.offset_along<i>(pore)))
            pore.bits |= 1U << i;
        });
        offsets[pore.number] = pore.offset;
        bits[pore.number] = pore.bits;
      });
}

// Calls body(pore, direction, fraction) for the listed links of stored cells. A link that crosses
// one of the faces `seen_through` meets the same wall as the one that runs along that face.
template <class Body>
void for_each_listed(const PoreView& pores, std::span<const Link> list, unsigned seen_through,
                     const Body& body) {
  constexpr std::int64_t batch = 1 << 22;
  const auto links = allocate<Link>("kernos::creeping::links", std::min(batch, std::ssize(list)));
  for (std::int64_t first = 0; first < std::ssize(list); first += batch) {
    const std::int64_t count = std::min(batch, std::ssize(list) - first);
    copy_to_device(list.data() + first, count, links);
    for_each_index(
        "kernos::creeping::list_walls", count, KOKKOS_LAMBDA(std::int64_t k) {
          const Link link = links(k);
          if (!pores.index.holds(link.fluid)) return;
          const Pore pore = pores[pores.index.number(link.fluid)];
          const unsigned way =
              faces_crossed({link.velocity[0], link.velocity[1], link.velocity[2]});
          for_each_link([&](auto i) {
            if ((crossed<D3Q19, i> & ~(pore.ends() & seen_through)) == way)
              body(pore, i, link.fraction);
          });
        });
  }
  wait_for_device();
}

void close_links(const PoreView& pores, std::span<const Link> list, unsigned seen_through,
                 std::uint32_t* bits) {
  for_each_listed(
      pores, list, seen_through, KOKKOS_LAMBDA(const Pore& pore, int direction, float /*at*/) {
        Kokkos::atomic_fetch_and(&bits[pore.number], ~(1U << direction));
      });
}

void add_nearness(const PoreView& pores, std::span<const Link> list, unsigned seen_through,
                  float* nearness) {
  for_each_listed(
      pores, list, seen_through, KOKKOS_LAMBDA(const Pore& pore, int direction, float fraction) {
        Kokkos::atomic_add(&nearness[(direction - 1) / 2 * pores.count + pore.number],
                           0.5F / std::max(fraction, +least_fraction) - 1);
      });
}

Exchange halo_of(const Grid& grid, const Layout& layout, const Array<FluidWord>& words) {
  std::vector<Route> routes = routes_all_around(grid, layout, 1);
  if (routes.empty()) return {};
  const std::vector<FluidWord> on_host = to_host(words);
  const FluidIndex index{on_host.data()};
  for (Route& route : routes) {
    for (std::vector<std::int64_t>* list : {&route.owned, &route.ghosts}) {
      std::erase_if(*list, [&](std::int64_t offset) { return !index.holds(offset); });
      for (std::int64_t& entry : *list) entry = index.number(entry);
    }
  }
  return {std::move(routes), sizeof(int)};
}

}  // namespace

Pores::Pores(const Sample& sample, Array<FluidWord> words, unsigned mirrors)
    : words_(std::move(words)),
      offsets_(allocate<int>("kernos::creeping::offsets", number_fluid(words_))),
      bits_(allocate_zeros<std::uint32_t>("kernos::creeping::bits", std::ssize(offsets_))),
      view_{layout_of(sample), 0,      {words_.data()}, std::ssize(offsets_), offsets_.data(),
            bits_.data(),      nullptr},
      flat_(sample.settings.grid.dimensions == 2 ? bit_of(4) | bit_of(5) : 0),
      halo_(halo_of(sample.settings.grid, view_.layout, words_)) {
  unsigned bounded = 0;
  for (const Axis& axis : view_.layout.axes) bounded |= (axis.low_face | axis.high_face) & ~flat_;
  view_.mirrors = bounded & mirrors;
  fill(offsets_, +Pore::ghost);
  open_links(view_, sample.settings.grid.owned, bounded & ~mirrors, offsets_.data(), bits_.data());
  close_links(view_, sample.links.through_thin_walls(), view_.mirrors | flat_, bits_.data());
  halo_.fill_ghosts(bits_.data());
}

void Pores::place_walls(const Links& links) {
  if (std::ranges::all_of(links.list, [](const Link& link) { return link.fraction == 0.5F; }))
    return;
  nearness_ = allocate_zeros<float>("kernos::creeping::nearness", pair_count * count());
  add_nearness(view_, links.list, view_.mirrors | flat_, nearness_.data());
  view_.nearness = nearness_.data();
}

}  // namespace kernos::lbm
