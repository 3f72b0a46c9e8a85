// The kernels of openings, for stored populations. All is in lattice units.
#pragma once

#include "kernos/device/array.hpp"
#include "kernos/lbm/openings/levels.hpp"
#include "kernos/lbm/openings/opening_rules.hpp"
#include "kernos/lbm/readout/flow_view.hpp"

namespace kernos::lbm {

struct OpeningLinkState {
  Vector3 velocity{};  // that is given
  double excess = 0;   // of density, that is given beyond the opening's level
  double found = 0;    // the cell's own
  double known = 0;    // of what a pressure returns
};

template <class Lattice, class Real>
class Openings {
 public:
  using Flow = FlowView<Lattice, Real>;

  // `on_device` is the whole list of links.
  Openings(const Settings& settings, const Links& links, const Link* on_device)
      : units_(settings),
        flow_unit_(settings.grid.cell_volume() / units_.time),
        memory_(inflow_memory(settings)),
        resistances_(links.opening_resistances),
        first_(links.thin_start.back()),
        links_(on_device + first_),
        places_(to_device("kernos::lbm::opening_links", links.at_openings)),
        link_states_(allocate_zeros<OpeningLinkState>("kernos::lbm::opening_link_states",
                                                      std::ssize(places_))) {
    std::vector<OpeningState> states;
    for (const Opening& opening : settings.openings)
      states.push_back(
          state_of(opening, links.opening_weights[states.size()], resistances_[states.size()]));
    states_ = to_device("kernos::lbm::openings", states);
    double start = 0;
    double outlets = 0;
    for (const OpeningState& state : states) {
      start += state.held;
      outlets += state.sets_pressure() ? 1 : 0;
    }
    if (outlets > 0 && std::ranges::count(settings.faces, FaceKind::pressure, &Face::kind) == 0)
      common_ = to_device("kernos::lbm::common_pressure", std::vector{start / outlets});
    for (std::int64_t k = 0; k < std::ssize(places_); ++k) {
      const LinkVelocity<Lattice> way(links.list[first_ + k]);
      const OpeningLink& place = links.at_openings[k];
      shares_.emplace_back(place.opening, way.w * std::abs(dot(way.c, place.normal)));
    }
  }

  bool is_used() const { return states_.size() > 0; }
  bool moves_base() const { return common_.size() > 0; }
  double base_pressure() const { return units_.pressure(to_host(common_)[0]); }

  // Before a step. Populations meet the opening at `time`, half-way through it.
  void prepare(const Flow& flow, double time) {
    static const std::string label = "kernos::lbm::prepare_openings";
    const Kernel own = kernel(flow);
    const bool is_first = std::exchange(is_first_, false);
    for_each_index(
        label, std::ssize(places_),
        KOKKOS_LAMBDA(std::int64_t k) { own.prepare(k, time, is_first); });
  }

  // After it: fills in the flow's trips.
  void answer(const Flow& flow, double time) const {
    static const std::string summing = "kernos::lbm::sum_outflows";
    static const std::string setting = "kernos::lbm::set_openings";
    static const std::string answering = "kernos::lbm::answer_openings";
    const Kernel own = kernel(flow);
    for_each_index(
        summing, std::ssize(places_), KOKKOS_LAMBDA(std::int64_t k) { own.add_outflow(k); });
    if (ranks::count() > 1) pool_outflows();
    const OpeningLevels levels{states_.data(),   static_cast<int>(states_.size()),
                               data_of(common_), units_,
                               flow_unit_,       memory_};
    for_each_index(
        setting, 1, KOKKOS_LAMBDA(std::int64_t /*one*/) { levels.set(time); });
    for_each_index(
        answering, std::ssize(places_), KOKKOS_LAMBDA(std::int64_t k) { own.answer(k); });
  }

  // In the user's units.
  std::vector<OpeningFlow> measure(const Flow& flow) const {
    if (!is_used()) return {};
    const std::vector<OpeningState> states = to_host(states_);
    const std::vector<OpeningLinkState> links = to_host(link_states_);
    const auto trips = to_host(Array<std::array<Real, 2>>(kernel(flow).trips, places_.size()));
    std::vector<double> sums(3 * states.size());
    for (std::size_t k = 0; k < links.size(); ++k) {
      const auto [opening, share] = shares_[k];
      sums[3 * opening] += static_cast<double>(trips[k][1]) - static_cast<double>(trips[k][0]);
      sums[3 * opening + 1] +=
          share * (states[opening].sets_pressure() ? links[k].excess : links[k].found);
      sums[3 * opening + 2] += share;
    }
    ranks::sum(sums);
    std::vector<OpeningFlow> flows;
    for (std::size_t k = 0; k < states.size(); ++k) {
      const double level = states[k].sets_pressure() ? states[k].level : 0;
      flows.push_back(
          {sums[3 * k] * flow_unit_, flow.units.pressure(level + sums[3 * k + 1] / sums[3 * k + 2] +
                                                         resistances_[k] * sums[3 * k])});
    }
    return flows;
  }

  std::vector<double> held() const {
    std::vector<double> values = to_host(common_);
    for (const OpeningState& state : to_host(states_))
      values.insert(values.end(), {state.held, state.inflow});
    return values;
  }

  void set_held(const std::vector<double>& values) const {
    std::vector<OpeningState> states = to_host(states_);
    for (std::size_t k = 0; k < states.size(); ++k) {
      states[k].held = values.at(common_.size() + 2 * k);
      states[k].inflow = values.at(common_.size() + 2 * k + 1);
    }
    copy_to_device(values.data(), std::ssize(common_), common_);
    copy_to_device(states.data(), std::ssize(states), states_);
  }

  // Public only because nvcc wants that of what a kernel uses.
  struct Kernel {
    Flow flow;
    Units units;  // whose base pressure stays
    const Link* links;
    const OpeningLink* places;
    OpeningLinkState* link_states;
    OpeningState* states;
    std::array<Real, 2>* trips;
    std::int64_t count;

    KERNOS_INLINE void prepare(std::int64_t k, double time, bool is_first) const {
      const OpeningState& opening = states[places[k].opening];
      OpeningLinkState& own = link_states[k];
      if (opening.is_by_link && (opening.varies || is_first)) {
        const bool is_velocity = opening.kind == OpeningKind::velocity;
        for (int axis = 0; axis < (is_velocity ? 3 : 1); ++axis) {
          const double value = evaluate(opening.programs[axis], places[k].at, time);
          if (is_velocity) own.velocity[axis] = value / units.velocity;
          if (!is_velocity) own.excess = units.excess_density(value);
        }
      }
      if (k == 0 || links[k - 1].fluid != links[k].fluid) prepare_cell(k, time);
    }

    // The first of a cell's links does this for all.
    KERNOS_INLINE void prepare_cell(std::int64_t first, double time) const {
      const OpeningState& opening = states[places[first].opening];
      const Index3 cell = flow.layout().cell_at(links[first].fluid);
      const auto fluid = flow.fluid_in(cell);
      const auto f = flow.distribution(cell);
      const Moments<Real> state = fluid.moments(f);
      const Stress<Real> stress = fluid.stress(f, state);
      for (std::int64_t k = first; k < count && links[k].fluid == links[first].fluid; ++k) {
        const double inflow = std::max(states[places[k].opening].inflow, 0.0);
        link_states[k].found = static_cast<double>(state.excess_density);
        link_states[k].known =
            StraightFlow(places[k].normal, state, stress)
                .returned(LinkVelocity<Lattice>(links[k]), inflow * places[k].speed);
      }
      // What the last step did is not known after a restart, so this asks the formula.
      const bool drains =
          opening.kind == OpeningKind::flow_rate && evaluate(opening.programs[0], {}, time) < 0;
      if (!opening.sets_pressure() && !drains) return;
      flow.assign(cell, StraightFlow(places[first].normal, state, stress).regularised(fluid, state),
                  flow.next_phase);
    }

    KERNOS_INLINE double sent(std::int64_t k) const {
      return static_cast<double>(flow.in_slot(links[k], true, after(flow.next_phase)));
    }

    KERNOS_INLINE double at_pressure(std::int64_t k, double level) const {
      return link_states[k].known +
             LinkVelocity<Lattice>(links[k]).w * (level + link_states[k].excess);
    }

    KERNOS_INLINE void add_outflow(std::int64_t k) const {
      OpeningState& opening = states[places[k].opening];
      if (opening.kind == OpeningKind::velocity) return;
      const double outflow = sent(k) - at_pressure(k, 0);
      Kokkos::atomic_add(&opening.outflow, static_cast<OpeningState::Whole>(
                                               std::llround(outflow * OpeningState::whole_scale)));
    }

    // A velocity adds its momentum to what bounces (Ladd).
    KERNOS_INLINE void answer(std::int64_t k) const {
      const OpeningState& opening = states[places[k].opening];
      const double went = sent(k);
      double back = 0;
      if (opening.acts_by_pressure()) {
        back = at_pressure(k, opening.level);
      } else {
        const LinkVelocity<Lattice> way(links[k]);
        const Vector3 u = opening.kind == OpeningKind::velocity
                              ? link_states[k].velocity
                              : times(places[k].normal, opening.level * places[k].speed);
        back = went - 6 * way.w * dot(way.c, u);
      }
      trips[k] = {static_cast<Real>(went), static_cast<Real>(back)};
    }
  };

 private:
  Kernel kernel(const Flow& flow) const {
    return {flow,
            units_,
            links_,
            places_.data(),
            link_states_.data(),
            states_.data(),
            flow.trips + (first_ - flow.first_trip),
            std::ssize(places_)};
  }

  OpeningState state_of(const Opening& opening, double weight, double resistance) {
    const bool is_velocity = opening.kind == OpeningKind::velocity;
    const double resistance_unit = units_.pressure_per_density / flow_unit_;
    OpeningState state{opening.kind,
                       is_velocity || opening.pressure.varies_in_space(),
                       opening.varies_in_time(),
                       {},
                       weight,
                       resistance + opening.resistance[0] / resistance_unit,
                       opening.resistance[1] / resistance_unit,
                       opening.compliance * resistance_unit / units_.time};
    if (opening.sets_pressure()) state.held = units_.excess_density(opening.start_pressure);
    const Formula& level = opening.sets_pressure() ? opening.pressure : opening.flow_rate;
    for (int axis = 0; axis < 3; ++axis) {
      const Array<Instruction>& program = programs_.emplace_back(
          to_device("kernos::formula", (is_velocity ? opening.velocity[axis] : level).program()));
      state.programs[axis] = {program.data(), program.size()};
    }
    return state;
  }

  void pool_outflows() const {
    std::vector<OpeningState> states = to_host(states_);
    std::vector<std::uint64_t> sums(states.size());
    std::ranges::transform(states, sums.begin(), &OpeningState::outflow);
    ranks::sum(sums);
    for (std::size_t k = 0; k < states.size(); ++k) states[k].outflow = sums[k];
    copy_to_device(states.data(), std::ssize(states), states_);
  }

  Units units_;
  double flow_unit_;
  double memory_;
  std::vector<double> resistances_;
  std::int64_t first_;
  const Link* links_;
  Array<OpeningLink> places_;
  Array<OpeningLinkState> link_states_;
  Array<OpeningState> states_;
  Array<double> common_;
  std::vector<Array<Instruction>> programs_;
  std::vector<std::pair<int, double>> shares_;  // each link's opening, and its share of the area
  bool is_first_ = true;
};

}  // namespace kernos::lbm
