// Bounce-back on bodies, and the loads on them, from the list of links.
// A link has two slots: the fluid cell's home slot for its direction, and its away slot.
#pragma once

#include "kernos/core/reduce.hpp"
#include "kernos/lbm/populations.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class Bodies {
 public:
  Bodies(const Settings& settings, const Links& links,
         const Populations<Lattice, Real>& populations)
      : grid_(settings.grid),
        populations_(populations),
        links_(to_device("kernos::lbm::links", links.list)),
        wall_momentum_(to_device("kernos::lbm::wall_momentum", links.wall_momentum)),
        body_start_(links.body_start) {
    for (const Body& body : settings.bodies) pivots_.push_back(body.pivot);
  }

  // Answers what the fluid sent into a body during `finished`, where the next phase will look.
  // The interpolation is Bouzidi, Firdaouss and Lallemand's linear one (2001).
  void bounce_back(Phase finished) const {
    static const std::string label = "kernos::lbm::bounce_back";
    const Populations<Lattice, Real> populations = populations_;
    const Link* const links = links_.data();
    const double* const wall_momentum = wall_momentum_.size() > 0 ? wall_momentum_.data() : nullptr;
    for_each_index(
        label, body_start_.back(), KOKKOS_LAMBDA(std::int64_t k) {
          const Link link = links[k];
          if (link.via_mirror) return;
          const int back = opposite(link.direction);
          const bool was_home = finished == Phase::home;
          Real& home = populations.entry(back, link.fluid);
          Real& away = populations.entry(link.direction, link.solid);
          Real value = was_home ? home : away;
          const Real wall = wall_momentum == nullptr ? 0 : static_cast<Real>(wall_momentum[k]);
          const Real twice = 2 * static_cast<Real>(link.fraction);
          if (twice == 1) {
            value -= wall;
          } else {
            // Of the opposite link's slots, one holds what is arriving and one what has just left.
            const Real other = (twice < 1) == was_home
                                   ? populations.entry(back, link.behind)
                                   : populations.entry(link.direction, link.fluid);
            value = twice < 1 ? other + twice * (value - other) - wall
                              : other + (value - other - wall) / twice;
          }
          (was_home ? away : home) = value;
        });
  }

  // The momentum that each body took up in the last step, in lattice units. Leaving the weights out
  // measures it against the base pressure, which is right for a body that touches a wall, too.
  std::vector<Load> loads() const {
    const Populations<Lattice, Real> populations = populations_;
    const Grid grid = grid_;
    std::vector<Load> result;
    for (std::size_t body = 0; body < pivots_.size(); ++body) {
      const Link* const links = links_.data() + body_start_[body];
      const Vector3 pivot = pivots_[body];
      const auto total =
          tally_indices<Tally<6>>(
              "kernos::lbm::loads", body_start_[body + 1] - body_start_[body],
              KOKKOS_LAMBDA(std::int64_t k, Tally<6> & tally) {
                const Link link = links[k];
                const Real home = populations.entry(opposite(link.direction), link.fluid);
                const Real away =
                    link.via_mirror ? home : populations.entry(link.direction, link.solid);
                const Vector3 force =
                    times({1.0 * link.velocity[0], 1.0 * link.velocity[1], 1.0 * link.velocity[2]},
                          static_cast<double>(home) + static_cast<double>(away));
                // Any point on the link's line gives the same torque.
                const Vector3 on_line =
                    grid.centre(grid.wrapped(populations.layout().cell_at(link.solid)));
                const Vector3 torque =
                    cross(times(minus(on_line, pivot), 1 / grid.spacing[0]), force);
                for (int axis = 0; axis < 3; ++axis) {
                  tally.sum[axis] += force[axis];
                  tally.sum[3 + axis] += torque[axis];
                }
              })
              .over_ranks();
      result.push_back(
          {{total.sum[0], total.sum[1], total.sum[2]}, {total.sum[3], total.sum[4], total.sum[5]}});
    }
    return result;
  }

 private:
  Grid grid_;
  Populations<Lattice, Real> populations_;
  Array<Link> links_;
  Array<double> wall_momentum_;
  std::vector<std::int64_t> body_start_;
  std::vector<Vector3> pivots_;
};

}  // namespace kernos::lbm
