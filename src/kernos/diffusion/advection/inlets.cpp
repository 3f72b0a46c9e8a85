#include "kernos/diffusion/advection/inlets.hpp"

#include "kernos/diffusion/solves/parts.hpp"

namespace kernos::diffusion {
namespace {

// The flow passes through whole cells, but a velocity's formula holds on the true area. Returns the
// ratio of the two discharges.
double true_share(const Settings& settings, int face) {
  const Grid& grid = settings.grid;
  const Network* const network = settings.medium.network.get();
  if (network == nullptr || settings.advection->field) return 1;
  const int axis = axis_of(face);
  const Box layer = grid.cells_on(face);
  std::array<double, 2> sums{};  // by the cells, and what the pieces add to that
  const auto of_cell = [&](const Index3& cell) {
    return settings.medium.label(cell) == 0 ? settings.advection->at(grid, cell, axis) : 0;
  };
  visit_cells(layer, [&](const Index3& cell) { sums[0] += of_cell(cell); });
  for (const ListedCell& listed : network->owned()) {
    const Index3 cell = listed.in(grid);
    if (!layer.contains(cell) || network->forms_of(listed).size() == 1) continue;
    sums[1] -= of_cell(cell);
    for (const NodeForm& form : network->forms_of(listed)) {
      for (const WallForm& wall :
           std::span(network->walls).subspan(form.first_wall, form.open_walls)) {
        if (form.label != 0 || wall.condition != face) continue;
        Vector3 at = plus(grid.centre(cell), as_vector(wall.at));
        at[axis] = grid.centre(cell)[axis];
        sums[1] += settings.advection->scale * settings.advection->velocity[axis](at, 0) *
                   static_cast<double>(wall.area) * grid.spacing[axis];
      }
    }
  }
  ranks::sum(sums);
  return std::abs(sums[1]) < std::abs(sums[0]) ? 1 + sums[1] / sums[0] : 1;
}

void scale_face(const Model<double>& model, const FaceRates<double>& rates, int face,
                double factor) {
  const Layout layout = model.layout();
  for_each_site(
      "kernos::diffusion::scale_inflow", layout, model.grid().cells_on(face), ~0U,
      KOKKOS_LAMBDA(const Site& site) { rates.at(layout, site, face) *= factor; });
}

// Calls visit(rate, sign) for each given flow of a node, where sign * rate is what enters.
struct GivenFlows {
  Layout layout;
  NodeView nodes;
  FaceRates<double> rates;
  double* ports;
  unsigned faces;

  template <class Visit>
  KERNOS_INLINE void visit(const Node& node, const Visit& visit) const {
    if (!nodes.is_first(node)) return;
    if (ports != nullptr) visit(ports[node.offset], 1.0);
    for (int face = 0; face < face_count; ++face) {
      if ((node.faces & faces & bit_of(face)) != 0)
        visit(rates.at(layout, node, face), is_high(face) ? -1.0 : 1.0);
    }
  }
};

// Of what enters each part, or with a `way` of -1 of what leaves it.
Array<double> sum_given(const Equation& equation, const Parts& parts, const GivenFlows& given,
                        double way) {
  return sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Node& node) {
        double sum = 0;
        given.visit(node,
                    [&](double rate, double sign) { sum += std::max(way * sign * rate, 0.0); });
        return sum;
      });
}

// Where a part of the fluid has no open face to make up the difference, its outlets take what
// comes in. A dead end takes in nothing.
void balance_parts(const Model<double>& model, const GivenFlows& given) {
  const Equation equation{model.grid().owned, model.view()};
  const Parts parts(equation, model.grid(), model.halo());
  const Array<int>& names = parts.names();
  const Array<double> entering = sum_given(equation, parts, given, 1);
  const Array<double> leaving = sum_given(equation, parts, given, -1);
  const Array<double> openness = sum_by_part(
      equation, parts, KOKKOS_LAMBDA(const Node& node) {
        const double own = equation.own_loss(equation.place(node.offset));
        return equation.anchorage(node) > 2 * own ? 1.0 : 0.0;
      });
  for_each_node(
      "kernos::diffusion::balance_inlets", equation.model, equation.owned,
      KOKKOS_LAMBDA(const Node& node) {
        const int part = names(node.offset);
        if (openness(part) > 0) return;
        given.visit(node, [&](double& rate, double sign) {
          if (leaving(part) == 0) rate = 0;
          if (sign * rate < 0) rate *= entering(part) / leaving(part);
        });
      });
  wait_for_device();
}

}  // namespace

bool has_given_flow(const Settings& settings, int face) {
  return settings.advection && settings.advection->keeps_inflow &&
         settings.faces[face].kind == FaceKind::inflow && !settings.grid.periodic[axis_of(face)];
}

Array<double> port_rates(const Settings& settings, const Layout& layout) {
  if (!settings.advection || settings.advection->openings.empty()) return {};
  Array<double> ports = allocate_zeros<double>("kernos::diffusion::ports", layout.size);
  std::vector<std::int64_t> offsets;
  std::vector<double> rates;
  for (const Port& port : settings.advection->ports) {
    offsets.push_back(layout.offset_of(port.cell));
    // As its wall has it.
    rates.push_back(static_cast<double>(static_cast<float>(port.rate)));
  }
  scatter_list(ports.data(), offsets, rates);
  return ports;
}

bool settle_inlets(const Settings& settings, const Model<double>& potential,
                   const FaceRates<double>& rates, const Array<double>& ports) {
  GivenFlows given{potential.layout(), potential.nodes().view(), rates, data_of(ports), 0};
  for (int face = 0; face < face_count; ++face) {
    if (!has_given_flow(settings, face)) continue;
    given.faces |= bit_of(face);
    scale_face(potential, rates, face, true_share(settings, face));
  }
  if (given.faces == 0 && given.ports == nullptr) return false;
  balance_parts(potential, given);
  return true;
}

}  // namespace kernos::diffusion
