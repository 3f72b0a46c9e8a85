// Half-way bounce-back on bodies, and the forces on them, from the list of links.
// A link has two slots: the fluid cell's home slot for its direction, and its away slot.
#pragma once

#include "kernos/core/reduce.hpp"
#include "kernos/lbm/links.hpp"
#include "kernos/lbm/populations.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class Bodies {
 public:
  Bodies(const Links& links, const Populations<Lattice, Real>& populations)
      : populations_(populations),
        links_(to_device("kernos::lbm::links", links.list)),
        body_start_(links.body_start) {}

  // Puts what the fluid sent into a body during `finished` where the next phase will look.
  void bounce_back(Phase finished) const {
    static const std::string label = "kernos::lbm::bounce_back";
    const Populations<Lattice, Real> populations = populations_;
    const Link* const links = links_.data();
    for_each_index(
        label, body_start_.back(), KOKKOS_LAMBDA(std::int64_t k) {
          const Link link = links[k];
          Real& home = populations.entry(opposite(link.direction), link.fluid);
          Real& away = populations.entry(link.direction, link.solid);
          if (finished == Phase::home) {
            away = home;
          } else {
            home = away;
          }
        });
  }

  // The momentum that each body took up in the last step. Leaving the weights out measures it
  // against the base pressure, which is right for a body that touches a wall, too.
  std::vector<Vector3> forces() const {
    const Populations<Lattice, Real> populations = populations_;
    std::vector<Vector3> result;
    for (std::size_t body = 0; body + 1 < body_start_.size(); ++body) {
      const Link* const links = links_.data() + body_start_[body];
      const auto total = tally_indices<Tally<3>>(
          "kernos::lbm::force", body_start_[body + 1] - body_start_[body],
          KOKKOS_LAMBDA(std::int64_t k, Tally<3> & tally) {
            const Link link = links[k];
            const double exchanged =
                static_cast<double>(populations.entry(opposite(link.direction), link.fluid)) +
                static_cast<double>(populations.entry(link.direction, link.solid));
            for (int axis = 0; axis < 3; ++axis) tally.sum[axis] += link.velocity[axis] * exchanged;
          });
      result.push_back({total.sum[0], total.sum[1], total.sum[2]});
    }
    return result;
  }

 private:
  Populations<Lattice, Real> populations_;
  Array<Link> links_;
  std::vector<std::int64_t> body_start_;
};

}  // namespace kernos::lbm
