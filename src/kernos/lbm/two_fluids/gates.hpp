// After each step, the cells with a gate's link take it again, with that link's flow added.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/device/reduce.hpp"
#include "kernos/lbm/two_fluids/gate_links.hpp"
#include "kernos/lbm/two_fluids/scales.hpp"
#include "kernos/lbm/two_fluids/solver.hpp"
#include "kernos/lbm/two_fluids/step.hpp"

namespace kernos::two_fluids {

template <class Real>
struct Given {
  Real value;     // the pressure, or the speed along the link
  Real fraction;  // of what comes in; negative if none is given
};

template <class Lattice, class Real>
struct GateRule {
  FlowStep<Lattice, Real> step;
  Places<Lattice> places;
  const GateLink* links;
  const Given<Real>* given;

  KERNOS_INLINE static AnyWay<Real> way_of(const GateLink& link) {
    constexpr std::array<double, 4> weights = Lattice::weight_by_squared_length;
    AnyWay<Real> way{};
    unroll<3>([&](auto k) { way.c[k] = link.direction[k]; });
    way.weight = static_cast<Real>(inner<3>(way.c, way.c) == 1 ? weights[1] : weights[2]);
    return way;
  }

  // Also gives the velocity of what passes.
  KERNOS_SHARED LinkFlow<Real> flow(std::int64_t k, Vector<Real>& velocity) const {
    const GateLink link = links[k];
    const AnyWay<Real> way = way_of(link);
    const Offset place = places.place_at(link.fluid);
    const Cell<Real> own = step.from.load(place);
    Real volume = 6 * way.weight * given[k].value;
    velocity = own.velocity;
    if (link.kind <= GateLink::Kind::pressure) {
      // Beyond the face lies the image of a cell: in a mirror, or with its pressure mirrored about
      // the given one.
      const Offset source = places.place_at(link.source);
      Cell<Real> image = step.from.load(source);
      Contour<Real> there = step.contours.load(source);
      unroll<3>([&](auto axis) {
        if ((link.mirrored >> axis & 1U) == 0) return;
        image.velocity[axis] *= -1;
        image.stress.shear[(axis + 1) % 3] *= -1;
        image.stress.shear[(axis + 2) % 3] *= -1;
        there.normal[axis] *= -1;
        // The weight's work on the way out is undone on the way back.
        image.pressure += way.c[axis] *
                          ((step.rule.density(own.fraction) + step.rule.density(image.fraction)) /
                               2 * step.rule.acceleration[axis] -
                           step.rule.head[axis]) *
                          (link.kind == GateLink::Kind::slip ? 1 : -1);
      });
      if (link.kind == GateLink::Kind::pressure)
        image.pressure = 2 * given[k].value - image.pressure;
      const LinkFlow<Real> found =
          step.rule.flow(way, own, step.contours.load(place), image, there);
      velocity = image.velocity;
      if (link.kind == GateLink::Kind::slip) return found;
      volume = found.volume;
    }
    const bool brings_fluid = volume < 0 && given[k].fraction >= 0;
    return {volume, brings_fluid ? volume * (given[k].fraction - own.fraction) : 0};
  }

  KERNOS_INLINE void redo(std::uint32_t first, std::uint32_t end) const {
    const Around<Lattice> around = places.around(places.layout.cell_at(links[first].fluid));
    LinkSums<Real> sums = step.sum_one_cell(around);
    for (std::uint32_t k = first; k < end; ++k) {
      Vector<Real> velocity{};
      const LinkFlow<Real> own_flow = flow(k, velocity);
      sums.add_volumes(way_of(links[k]), own_flow.volume, 0);
      sums.template add_excess<Lattice::dimensions>(own_flow.excess, velocity);
    }
    step.to.store(around.own(), step.next(around.own(), sums));
  }
};

template <class Lattice, class Real>
class Gates {
 public:
  Gates(const Settings& settings, const GateLinks& found)
      : links_(to_device("kernos::two_fluids::gate_links", found.links)),
        points_(to_device("kernos::two_fluids::gate_points", found.points)),
        starts_(to_device("kernos::two_fluids::gate_starts", found.starts)),
        given_(allocate<Given<Real>>("kernos::two_fluids::given", std::ssize(links_))),
        formulas_(formulas_of(settings)) {}

  bool vary_in_time() const { return formulas_.varies_in_time(); }

  // With a `speed` of 0, only the pressures act.
  void prepare(const Scales& scales, double time, double speed = 1) const {
    static const std::string label = "kernos::two_fluids::prepare_gates";
    const FormulaView formulas = formulas_.view();
    const GateLink* const links = links_.data();
    const GatePoint* const points = points_.data();
    Given<Real>* const given = given_.data();
    for_each_index(
        label, std::ssize(links_), KOKKOS_LAMBDA(std::int64_t k) {
          const int first = formulas_per_gate * links[k].gate;
          const auto read = [&](int entry) { return formulas(first + entry, points[k].at, time); };
          double value = 0;
          if (links[k].kind == GateLink::Kind::pressure) {
            value = (read(3) - scales.base_pressure) / scales.stress;
          } else if (links[k].kind == GateLink::Kind::flow_rate) {
            value = speed * points[k].share * read(3) * scales.time / scales.volume;
          } else {
            for (int axis = 0; axis < 3; ++axis)
              value += speed * links[k].direction[axis] * read(axis) / scales.velocity;
          }
          const double fraction =
              formulas.has(first + 4) ? scales.swapped(within(0.0, 1.0, read(4))) : -1;
          given[k] = {static_cast<Real>(value), static_cast<Real>(fraction)};
        });
  }

  void redo_cells(const FlowStep<Lattice, Real>& step, const Places<Lattice>& places) const {
    static const std::string label = "kernos::two_fluids::gates";
    const GateRule<Lattice, Real> rule{step, places, links_.data(), given_.data()};
    const std::uint32_t* const starts = starts_.data();
    for_each_index(
        label, std::ssize(starts_) - 1,
        KOKKOS_LAMBDA(std::int64_t k) { rule.redo(starts[k], starts[k + 1]); });
  }

  // What the next step will bring in. The contours must be up to date.
  GateFlow measure(int gate, const FlowStep<Lattice, Real>& step, const Places<Lattice>& places,
                   const Scales& scales) const {
    const GateRule<Lattice, Real> rule{step, places, links_.data(), given_.data()};
    const auto [volume, heavy, weight, pressure] =
        reduce_indices<Reduction<4>>(
            "kernos::two_fluids::measure_gate", std::ssize(links_),
            KOKKOS_LAMBDA(std::int64_t k, Reduction<4> & partial) {
              const GateLink link = rule.links[k];
              if (link.gate != gate) return;
              const Cell<Real> own = rule.step.from.load(rule.places.place_at(link.fluid));
              Vector<Real> velocity{};
              const LinkFlow<Real> flow = rule.flow(k, velocity);
              const auto w = static_cast<double>(rule.way_of(link).weight);
              partial.sum[0] -= static_cast<double>(flow.volume);
              partial.sum[1] -= static_cast<double>(flow.volume * own.fraction + flow.excess);
              partial.sum[2] += w;
              partial.sum[3] += w * static_cast<double>(link.kind == GateLink::Kind::pressure
                                                            ? rule.given[k].value
                                                            : own.pressure);
            })
            .over_ranks()
            .sum;
    const double second = scales.is_second_heavy ? heavy : volume - heavy;
    const double unit = scales.volume / scales.time;
    return {{(volume - second) * unit, second * unit},
            scales.base_pressure + (weight > 0 ? pressure / weight * scales.stress : 0)};
  }

 private:
  // The velocity's three, the pressure or the flow rate, and the fraction.
  static constexpr int formulas_per_gate = 5;

  static std::vector<std::optional<Formula>> formulas_of(const Settings& settings) {
    std::vector<std::optional<Formula>> list;
    const auto add = [&](const VectorFormula& velocity, const Formula& scalar) {
      const std::size_t gate = list.size() / formulas_per_gate;
      list.insert(list.end(), {velocity[0], velocity[1], velocity[2], scalar,
                               settings.second.fractions.at(gate)});
    };
    for (const lbm::Face& face : settings.flow.faces) add(face.velocity, face.pressure);
    for (const lbm::Opening& opening : settings.flow.openings)
      add(opening.velocity, opening.sets_pressure() ? opening.pressure : opening.flow_rate);
    return list;
  }

  Array<GateLink> links_;
  Array<GatePoint> points_;
  Array<std::uint32_t> starts_;
  Array<Given<Real>> given_;
  FormulaList formulas_;
};

}  // namespace kernos::two_fluids
