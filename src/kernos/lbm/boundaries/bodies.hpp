// Bounce-back on bodies, and the loads on them, from the list of links.
#pragma once

#include "kernos/device/reduce.hpp"
#include "kernos/lbm/readout/flow_view.hpp"

namespace kernos::lbm {

// In the dense layout a link has two slots: the fluid cell's even slot for its direction, and its
// odd slot. This returns what the fluid sent during `finished`, where the next phase will look.
template <class Lattice, class Real>
struct BounceBack {
  Slots<Lattice, Real> slots;
  const Link* links;
  const double* wall_momentum;  // null if no body moves
  std::int64_t count;

  KERNOS_INLINE void operator()(std::int64_t k, Phase finished) const {
    const Link link = links[k];
    if (link.via_mirror) return;
    const int back = opposite(link.direction);
    const bool was_even = finished == Phase::even;
    const Real sent =
        was_even ? slots.entry(back, link.fluid) : slots.entry(link.direction, link.solid);
    const Real twice = 2 * static_cast<Real>(link.fraction);
    Real other = 0;
    if (twice != 1) {
      // Of the opposite link's slots, one holds what is arriving and one what has just left.
      other = (twice < 1) == was_even ? slots.entry(back, link.behind)
                                      : slots.entry(link.direction, link.fluid);
    }
    slots.set_entry(was_even ? link.direction : back, was_even ? link.solid : link.fluid,
                    interpolated_bounce_back(twice, sent, other, wall(k)));
  }

  KERNOS_INLINE Real wall(std::int64_t k) const {
    return wall_momentum == nullptr ? 0 : static_cast<Real>(wall_momentum[k]);
  }

  void run(Phase finished) const {
    static const std::string label = "kernos::lbm::bounce_back";
    const BounceBack bounce = *this;
    for_each_index(
        label, count, KOKKOS_LAMBDA(std::int64_t k) { bounce(k, finished); });
  }
};

// One body's links: those into its cells, and then those through its thin walls.
template <class Flow>
struct Impacts {
  Flow flow;
  const Link* links;
  const double* wall_momentum;
  std::int64_t first_solid, first_thin, solid_count, count;

  KERNOS_INLINE std::int64_t place(std::int64_t k) const {
    return k < solid_count ? first_solid + k : first_thin + k - solid_count;
  }
  KERNOS_INLINE const Link& link(std::int64_t k) const { return links[place(k)]; }

  KERNOS_SHARED Vector3 force(std::int64_t k) const {
    const auto [there, back] = flow.round_trip(
        link(k), wall_momentum == nullptr ? nullptr : wall_momentum + place(k), place(k));
    return times(as_vector(link(k).velocity),
                 static_cast<double>(there) + static_cast<double>(back));
  }
};

struct PartForce {
  Vector3 force;
  std::size_t part;
};

template <class Lattice, class Real>
class Bodies {
 public:
  Bodies(const Settings& settings, const Links& links)
      : grid_(settings.grid),
        links_(to_device("kernos::lbm::links", links.list)),
        wall_momentum_(to_device("kernos::lbm::wall_momentum", links.wall_momentum)),
        body_start_(links.body_start),
        thin_start_(links.thin_start) {
    for (const Body& body : settings.bodies) {
      pivots_.push_back(body.pivot);
      part_counts_.push_back(body.shape.mesh() ? body.shape.mesh()->part_names().size() : 0);
    }
  }

  const Link* links() const { return links_.data(); }
  const double* wall_momentum() const { return data_of(wall_momentum_); }  // null if none moves

  SparseTables sparse_tables(const Settings& settings, const geometry::LabelView& labels) const {
    return settings.is_sparse
               ? SparseTables(settings, labels, Array<Link>(links_.data(), body_start_.back()),
                              wall_momentum_)
               : SparseTables();
  }

  // With nothing to do in the sparse layout.
  BounceBack<Lattice, Real> bounce_back(const FlowView<Lattice, Real>& flow) const {
    return {flow.populations.slots(), links(), wall_momentum(),
            flow.sparse.is_used() ? 0 : body_start_.back()};
  }

  // The momentum that each body took up in the last step, in lattice units. Leaving the weights out
  // measures it against the base pressure, which is right for a body that touches a wall, too.
  template <class Flow>
  std::vector<Load> loads(const Flow& flow) const {
    const Grid grid = grid_;
    std::vector<Load> result;
    for (std::size_t body = 0; body < pivots_.size(); ++body) {
      const Impacts<Flow> impacts = impacts_on(body, flow);
      const Vector3 pivot = pivots_[body];
      const auto total =
          reduce_indices<Reduction<6>>(
              "kernos::lbm::loads", impacts.count,
              KOKKOS_LAMBDA(std::int64_t k, Reduction<6> & partial) {
                const Vector3 force = impacts.force(k);
                // Any point on the link's line gives the same torque.
                const Vector3 on_line =
                    grid.centre(grid.wrapped(impacts.flow.layout().cell_at(impacts.link(k).solid)));
                const Vector3 torque =
                    cross(times(minus(on_line, pivot), 1 / grid.spacing[0]), force);
                for (int axis = 0; axis < 3; ++axis) {
                  partial.sum[axis] += force[axis];
                  partial.sum[3 + axis] += torque[axis];
                }
              })
              .over_ranks();
      result.push_back(
          {{total.sum[0], total.sum[1], total.sum[2]}, {total.sum[3], total.sum[4], total.sum[5]}});
    }
    return result;
  }

  // Only a summary asks, so the host adds them up.
  template <class Flow>
  std::vector<Vector3> part_forces(std::size_t body, const Flow& flow) const {
    const Impacts<Flow> impacts = impacts_on(body, flow);
    const auto each = allocate<PartForce>("kernos::lbm::link_forces", impacts.count);
    for_each_index(
        "kernos::lbm::part_forces", impacts.count, KOKKOS_LAMBDA(std::int64_t k) {
          each(k) = {impacts.force(k), impacts.link(k).part};
        });
    std::vector<Vector3> sums(part_counts_[body] + 1);
    for (const auto& [force, part] : to_host(each)) {
      Vector3& sum = sums[std::min(part, part_counts_[body])];
      sum = plus(sum, force);
    }
    ranks::sum(std::span(sums[0].data(), 3 * sums.size()));
    return sums;
  }

 private:
  template <class Flow>
  Impacts<Flow> impacts_on(std::size_t body, const Flow& flow) const {
    const std::int64_t solid = body_start_[body + 1] - body_start_[body];
    return {flow,
            links(),
            wall_momentum(),
            body_start_[body],
            thin_start_[body],
            solid,
            solid + thin_start_[body + 1] - thin_start_[body]};
  }

  Grid grid_;
  Array<Link> links_;
  Array<double> wall_momentum_;
  std::vector<std::int64_t> body_start_, thin_start_;
  std::vector<std::size_t> part_counts_;
  std::vector<Vector3> pivots_;
};

}  // namespace kernos::lbm
