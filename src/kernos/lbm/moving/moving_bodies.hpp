// The bodies that move through the grid, as a flow's solver sees them.
#pragma once

#include "kernos/lbm/moving/band.hpp"
#include "kernos/lbm/solver.hpp"

namespace kernos::lbm {

class MovingBodies {
 public:
  virtual ~MovingBodies() = default;

  // Pushes the flow that is about to take that step, and moves the bodies through it. The loads
  // are right after a step that is measured, if the one before was too.
  template <class Flow>
  void act_on(const Flow& flow, std::int64_t step, bool is_measured) {
    const Band band = find_band();
    read_band(band, flow);
    find_forces(step, is_measured);
    push_band(band, flow);
  }

  virtual std::vector<BodyMotion> motions(std::int64_t step) const = 0;
  // Paints the bodies into the labels of those at rest.
  virtual FieldAccess with_labels(FieldAccess labels, std::int64_t step) const = 0;
  virtual std::vector<FieldAccess> state() = 0;  // all ranks call it

 private:
  virtual Band find_band() = 0;
  virtual void find_forces(std::int64_t step, bool is_measured) const = 0;
};

std::unique_ptr<MovingBodies> make_moving_bodies(const Settings& settings,
                                                 const std::shared_ptr<const MovingParts>& parts);

}  // namespace kernos::lbm
