// Union-find without locks, after Jaiganesh and Burtscher. A link only ever moves to a lower cell
// of the same part, so a stale read is harmless.
#include "kernos/diffusion/linear/parts.hpp"

namespace kernos::diffusion {
namespace {

KERNOS_INLINE int root_of(volatile int* links, int cell) {
  for (int next = links[cell]; next != cell;) {
    const int after = links[next];
    if (after != next) links[cell] = after;
    cell = next;
    next = after;
  }
  return cell;
}

KERNOS_INLINE void unite(int* links, int a, int b) {
  a = root_of(links, a);
  b = root_of(links, b);
  while (a != b) {
    const int high = std::max(a, b);
    b = std::min(a, b);
    a = Kokkos::atomic_compare_exchange(&links[high], high, b);
    if (a == high) return;
  }
}

// Calls visit(neighbour) towards the low end of each axis, where something can cross.
template <class Visit>
KERNOS_INLINE void visit_joined(const Equation& equation, const Site& site, int cut_axis,
                                const Visit& visit) {
  const Place own = equation.place(site.offset);
  unroll<3>([&](auto axis) {
    const std::int64_t other = site.beyond(2 * axis);
    if (axis == cut_axis && site.index[axis] == 0) return;
    if (equation.model.medium.exchange(2 * axis, own, equation.place(other)) > 0)
      visit(static_cast<int>(other));
  });
}

}  // namespace

Array<int> find_parts(const Equation& equation, int cut_axis) {
  const Layout layout = equation.model.layout;
  Array<int> parts = allocate<int>("kernos::diffusion::parts", layout.size);
  int* const links = parts.data();
  for_each_site(
      "kernos::diffusion::start_parts", layout, equation.owned, 0, KOKKOS_LAMBDA(const Site& site) {
        auto lowest = static_cast<int>(site.offset);
        visit_joined(equation, site, cut_axis,
                     [&](int other) { lowest = std::min(lowest, other); });
        links[site.offset] = lowest;
      });
  for_each_site(
      "kernos::diffusion::unite_parts", layout, equation.owned, 0, KOKKOS_LAMBDA(const Site& site) {
        visit_joined(equation, site, cut_axis,
                     [&](int other) { unite(links, static_cast<int>(site.offset), other); });
      });
  // No shortening of others' links here, which could undo a finished one.
  for_each_site(
      "kernos::diffusion::name_parts", layout, equation.owned, 0, KOKKOS_LAMBDA(const Site& site) {
        const volatile int* const current = links;
        int root = current[site.offset];
        while (current[root] != root) root = current[root];
        links[site.offset] = root;
      });
  return parts;
}

}  // namespace kernos::diffusion
