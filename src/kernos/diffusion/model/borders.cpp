#include "kernos/diffusion/model/borders.hpp"

namespace kernos::diffusion {

template <class Real>
Borders<Real>::Borders(const Settings& settings, const NodeList& nodes)
    : grid_(settings.grid), nodes_(nodes.view()) {
  const Medium& medium = settings.medium;
  if (!medium.network) return;
  weights_ = allocate<Real>("kernos::diffusion::link_weights", nodes.link_count());
  capacities_ = allocate<Real>("kernos::diffusion::node_capacities", nodes_.owned_rows);
  walls_ = allocate<WallState<Real>>("kernos::diffusion::walls", nodes.wall_count());
  std::vector<double> resistances;
  for (int own = 0; own < std::ssize(medium.materials); ++own) {
    for (int other = 0; other < std::ssize(medium.materials); ++other)
      resistances.push_back(medium.resistance(own, other));
  }
  resistances_ = to_device("kernos::diffusion::contacts", resistances);
  take_conditions(settings);
}

template <class Real>
void Borders<Real>::take_conditions(const Settings& settings) {
  using Kind = Condition::Kind;
  if (!settings.medium.network) return;
  const std::span<const Opening> openings =
      settings.advection ? settings.advection->openings : std::span<const Opening>();
  std::vector<Condition> conditions(condition_of_opening(static_cast<int>(openings.size())));
  std::vector<std::optional<Formula>> formulas(formulas_per_condition * conditions.size());
  const auto set = [&](int number, Kind kind, const Surface& surface) {
    conditions[number] = {kind, surface.emissivity};
    std::ranges::copy(std::array{surface.ambient, surface.transfer, surface.flux},
                      formulas.begin() + std::ptrdiff_t{formulas_per_condition} * number);
    rates_vary_ = rates_vary_ || surface.transfer.varies_in_time();
  };
  for (int face = 0; face < face_count; ++face) {
    const Face& own = settings.faces[face];
    if (own.kind == FaceKind::flux) set(face, Kind::film, {.flux = own.given});
    if (own.kind == FaceKind::value) set(face, Kind::value, {.ambient = own.given});
    if (own.kind == FaceKind::convection)
      set(face, Kind::film, {own.transfer, own.given, 0, own.emissivity});
  }
  for (int label = 0; label < std::ssize(settings.medium.materials); ++label) {
    const Material& own = settings.medium.materials[label];
    if (own.surface) set(condition_of_label(label), Kind::film, *own.surface);
    if (own.held_value) set(condition_of_label(label), Kind::value, {.ambient = *own.held_value});
  }
  for (int k = 0; k < std::ssize(openings); ++k) {
    if (const auto& value = openings[k].value)
      set(condition_of_opening(k), Kind::inflow, {.ambient = *value});
  }
  conditions_ = to_device("kernos::diffusion::conditions", conditions);
  formulas_ = FormulaList(formulas);
}

template <class Real>
void Borders<Real>::weigh_links(const MediumView<Real>& medium) const {
  const NodeView nodes = nodes_;
  Real* const weights = weights_.data();
  Real* const capacities = capacities_.data();
  const double* const resistances = resistances_.data();
  for_each_index(
      "kernos::diffusion::weigh_links", nodes.owned_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const NodeForm& form = nodes.form(static_cast<int>(row));
        const Place own = medium.place(nodes.rows[row].offset);
        capacities[row] =
            static_cast<Real>(form.volume * static_cast<double>(medium.capacity(own)));
        for (int k = 0; k < form.links; ++k) {
          const LinkForm& link = nodes.link_forms[form.first_link + k];
          const Place other = medium.place(nodes.others[nodes.rows[row].first_link + k]);
          if (link.is_plain) {
            weights[nodes.rows[row].first_link + k] = medium.exchange(link.face, own, other);
            continue;
          }
          double here = medium.conductivity(own, link.normal);
          double there = medium.conductivity(other, link.normal);
          if (medium.averages(own, other)) here = there = (here + there) / 2;
          const double near = static_cast<double>(link.near) / here;
          const double far = static_cast<double>(link.far) / there;
          // The nodes were placed for typical conductivities, and others might leave no resistance.
          const double resistance =
              std::max(near + far + resistances[own.label * medium.label_count + other.label],
                       1e-4 * (std::abs(near) + std::abs(far)));
          weights[nodes.rows[row].first_link + k] =
              static_cast<Real>(here * there > 0 ? static_cast<double>(link.area) / resistance : 0);
        }
      });
}

template <class Real>
void Borders<Real>::weigh_walls(const MediumView<Real>& medium, const Layout& layout,
                                FormulaView conductivity_laws, double time, double datum,
                                const Real* field) const {
  const NodeView nodes = nodes_;
  const Grid grid = grid_;
  WallState<Real>* const walls = walls_.data();
  const WallRule<Real> rule{
      medium, conditions_.data(), formulas_.view(), conductivity_laws, resistances_.data(), time};
  for_each_index(
      "kernos::diffusion::weigh_walls", walls_.size() > 0 ? nodes.owned_rows : 0,
      KOKKOS_LAMBDA(std::int64_t row) {
        const Node node = nodes.node(layout, static_cast<int>(row));
        const NodeForm& form = nodes.form(node.row);
        for (int k = 0; k < form.open_walls; ++k) {
          const WallForm& wall = nodes.wall_forms[form.first_wall + k];
          const WallState<double> state =
              rule.state(wall, medium.place(node.offset),
                         grid.clamped(plus(grid.centre(cell_of(layout, node)), as_vector(wall.at))),
                         field == nullptr ? 0 : static_cast<double>(field[node.offset]) + datum);
          walls[nodes.first_walls[row] + k] = {static_cast<Real>(state.rate),
                                               static_cast<Real>(state.given - datum),
                                               static_cast<Real>(state.gain)};
        }
      });
}

template class Borders<float>;
template class Borders<double>;

}  // namespace kernos::diffusion
