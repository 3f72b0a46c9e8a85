#include "kernos/diffusion/solves/parts.hpp"

#include "kernos/device/transfer.hpp"
#include "kernos/device/union_find.hpp"

namespace kernos::diffusion {
namespace {

// Calls visit(neighbour) towards the low end of each axis, where something can cross.
template <class Visit>
KERNOS_INLINE void visit_joined(const Equation& equation, const Site& site, const Visit& visit) {
  unroll<3>([&](auto axis) {
    const std::int64_t other = site.beyond(2 * axis);
    if (site.index[axis] == 0) return;
    if (equation.conductance(site, 2 * axis) > 0) visit(static_cast<int>(other));
  });
}

Array<int> name_parts(const Equation& equation) {
  const Layout layout = equation.model.layout;
  Array<int> parts = allocate<int>("kernos::diffusion::parts", layout.size);
  int* const links = parts.data();
  for_each_site(
      "kernos::diffusion::start_parts", layout, equation.owned, 0, KOKKOS_LAMBDA(const Site& site) {
        auto lowest = static_cast<int>(site.offset);
        visit_joined(equation, site, [&](int other) { lowest = std::min(lowest, other); });
        links[site.offset] = lowest;
      });
  for_each_site(
      "kernos::diffusion::unite_parts", layout, equation.owned, 0, KOKKOS_LAMBDA(const Site& site) {
        visit_joined(equation, site,
                     [&](int other) { unite(links, static_cast<int>(site.offset), other); });
      });
  for_each_site(
      "kernos::diffusion::name_parts", layout, equation.owned, 0,
      KOKKOS_LAMBDA(const Site& site) { link_to_root(links, site.offset); });
  return parts;
}

void list_parts(const Equation& equation, const Array<int>& names, const Box& layer, int face,
                std::int64_t* parts) {
  gather_box<std::int64_t>(
      layer, 1,
      KOKKOS_LAMBDA(const Index3& cell, std::int64_t* part) {
        const Site site = site_at(equation.model.layout, cell);
        *part = equation.conductance(site, face) > 0 ? names(site.offset) : geometry::no_part;
      },
      parts);
}

}  // namespace

Parts::Parts(const Equation& equation, const Grid& grid)
    : names_(name_parts(equation)),
      joints_(geometry::find_joints(grid, [&](int face, std::int64_t* parts) {
        list_parts(equation, names_, grid.layer_on(face), face, parts);
      })) {
  const geometry::Groups groups = geometry::group_parts(joints_);
  group_count_ = groups.count;
  for (const auto& [part, group] : groups.of_parts) {
    if (geometry::own_part(part) == geometry::no_part) continue;
    joined_names_.push_back(geometry::own_part(part));
    groups_.push_back(group);
  }
}

void Parts::add_up(const Array<double>& sums) const {
  std::vector<double> values = gather_list(sums.data(), joined_names_);
  std::vector<double> totals(group_count_);
  for (std::size_t k = 0; k < values.size(); ++k) totals[groups_[k]] += values[k];
  ranks::sum(totals);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = totals[groups_[k]];
  scatter_list(sums.data(), joined_names_, values);
}

}  // namespace kernos::diffusion
