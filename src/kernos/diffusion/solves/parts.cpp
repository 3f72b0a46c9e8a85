#include "kernos/diffusion/solves/parts.hpp"

#include "kernos/device/transfer.hpp"
#include "kernos/device/union_find.hpp"

namespace kernos::diffusion {
namespace {

KERNOS_INLINE bool leaves_box(const Layout& layout, const Node& node, int face) {
  return face != Border::inside &&
         node.index[axis_of(face)] == (is_high(face) ? layout.axes[axis_of(face)].cells - 1 : 0);
}

// Calls visit(neighbour) within the cell, and towards the low end of each axis within the box.
template <class Visit>
KERNOS_INLINE void visit_earlier(const Equation& equation, const Node& node, const Visit& visit) {
  equation.visit_joined(node, [&](int other, int face) {
    if (face == Border::inside ||
        (!is_high(face) && !leaves_box(equation.model.layout, node, face)))
      visit(other);
  });
}

Array<int> name_parts(const Equation& equation) {
  Array<int> parts = allocate<int>("kernos::diffusion::parts", equation.model.layout.size);
  int* const links = parts.data();
  for_each_node(
      "kernos::diffusion::start_parts", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        auto lowest = static_cast<int>(node.offset);
        visit_earlier(equation, node, [&](int other) { lowest = std::min(lowest, other); });
        links[node.offset] = lowest;
      });
  for_each_node(
      "kernos::diffusion::unite_parts", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        visit_earlier(equation, node,
                      [&](int other) { unite(links, static_cast<int>(node.offset), other); });
      });
  for_each_node(
      "kernos::diffusion::name_parts", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) { link_to_root(links, node.offset); });
  return parts;
}

// The names at both ends of each link of a listed node that leaves the box, and its face. With no
// room they are only counted.
int find_crossings(const Equation& equation, const Array<int>& names,
                   const Array<std::array<int, 3>>& found) {
  const Array<int> count = allocate_zeros<int>("kernos::diffusion::crossings", 1);
  for_each_index(
      "kernos::diffusion::find_crossings", equation.model.nodes.owned_rows,
      KOKKOS_LAMBDA(std::int64_t row) {
        const Node node = equation.model.nodes.node(equation.model.layout, static_cast<int>(row));
        equation.visit_joined(node, [&](int other, int face) {
          if (!leaves_box(equation.model.layout, node, face)) return;
          const int place = Kokkos::atomic_fetch_add(&count(0), 1);
          if (found.size() > 0) found(place) = {names(node.offset), names(other), face};
        });
      });
  return to_host(count)[0];
}

std::vector<geometry::Joint> listed_joints(const Equation& equation, const Grid& grid,
                                           const Exchange& halo, const Array<int>& names) {
  halo.fill_ghosts(names.data());
  const auto found = allocate<std::array<int, 3>>("kernos::diffusion::crossings",
                                                  find_crossings(equation, names, {}));
  find_crossings(equation, names, found);
  std::array<int, face_count> ranks_beyond{};
  ranks_beyond.fill(ranks::index());
  for (const Neighbour& neighbour : neighbours_of(grid)) {
    if (neighbour.face() >= 0) ranks_beyond[neighbour.face()] = neighbour.rank;
  }
  std::vector<geometry::Joint> joints;
  for (const auto& [own, other, face] : to_host(found)) {
    geometry::Joint& joint = joints.emplace_back(geometry::Joint{
        geometry::part_on_rank(ranks_beyond[face], other), geometry::global_part(own),
        grid.cells_on(face).size() > 0 ? axis_of(face) : -1});
    if (is_high(face)) std::swap(joint.from, joint.to);
  }
  return geometry::pool_joints(std::move(joints));
}

void list_parts(const Equation& equation, const Array<int>& names, const Box& layer, int face,
                std::int64_t* parts) {
  gather_box<std::int64_t>(
      layer, 1,
      KOKKOS_LAMBDA(const Index3& cell, std::int64_t* part) {
        const Site site = site_at(equation.model.layout, cell);
        const bool passes =
            equation.conductance(site, face) > 0 || equation.carried(site, face) != 0;
        *part = passes && equation.model.nodes.number_of(site.offset) < 0 ? names(site.offset)
                                                                          : geometry::no_part;
      },
      parts);
}

}  // namespace

Parts::Parts(const Equation& equation, const Grid& grid, const Exchange& halo)
    : names_(name_parts(equation)),
      joints_(geometry::find_joints(grid, [&](int face, std::int64_t* parts) {
        list_parts(equation, names_, grid.layer_on(face), face, parts);
      })) {
  if (equation.model.nodes.numbers != nullptr)
    std::ranges::copy(listed_joints(equation, grid, halo, names_), std::back_inserter(joints_));
  const geometry::Groups groups = geometry::group_parts(joints_);
  group_count_ = groups.count;
  for (const auto& [part, group] : groups.of_parts) {
    if (geometry::own_part(part) == geometry::no_part) continue;
    joined_names_.push_back(geometry::own_part(part));
    groups_.push_back(group);
  }
}

Array<double> mark_parts_on(const Equation& equation, const Grid& grid, const Parts& found,
                            int face, const double* field) {
  const Array<int>& parts = found.names();
  Array<double> marks = allocate_zeros<double>("kernos::diffusion::marks", std::ssize(parts));
  for_each_node(
      "kernos::diffusion::mark_parts", equation.model, grid.cells_on(face),
      KOKKOS_LAMBDA(const Node& node) {
        equation.model.visit_borders(node, field, [&](const Crossing& border) {
          if (border.condition == face && border.rate > 0) marks(parts(node.offset)) = 1;
        });
      });
  found.add_up(marks);
  return marks;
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
