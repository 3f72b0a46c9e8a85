// Takes a part through a step: by its formulas, or by Newton's and Euler's laws.
//
// The markers also push the fluid inside a body. So the true load is their pull plus what that
// fluid gains, which is measured (Kempe and Froehlich, 2012). The pull is taken at the new
// velocity. Both are needed to keep a light body stable.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/lbm/moving/contacts.hpp"
#include "kernos/lbm/moving/markers.hpp"

namespace kernos::lbm {

struct Dynamics {
  const Part* parts;
  PartState* states;
  const MarkerSums* chunk_sums;  // null in a step whose loads nothing will ask for
  ContactSums* contacts;
  FormulaView formulas;  // six for each body: its translation, and its angles
  double cell, dt;       // in the user's units
  Vector3 gravity;

  // From the time of `step` to the next.
  KERNOS_INLINE void advance(std::int64_t number, double step) const {
    const Part& part = parts[number];
    PartState& state = states[number];
    Pose pose = state.now;
    if (chunk_sums != nullptr) {
      MarkerSums sums;
      for (int k = part.first_chunk; k < part.end_chunk; ++k) sums.add(chunk_sums[k]);
      state.load = sums.pull;
      state.load.add(inner_gain(part, state, sums));
      if (part.is_free()) {
        accelerate(part, sums, contacts[number].total(), state.load, pose);
        state.overlap = std::max(state.overlap, contacts[number].deepest / 1000.0);
      }
    }
    if (contacts != nullptr) contacts[number] = {};
    state.pushing = pose;
    if (!part.is_free()) return settle(part, state, by_formulas(part, step + 1));
    pose.centre = plus(pose.centre, pose.velocity);
    pose.turn = product(rotation_by(pose.spin), pose.turn);
    settle(part, state, pose);
  }

  KERNOS_INLINE void begin(std::int64_t number) const {
    const Part& part = parts[number];
    settle(part, states[number], part.is_free() ? states[number].now : by_formulas(part, 0));
  }

 private:
  KERNOS_INLINE static void settle(const Part& part, PartState& state, const Pose& pose) {
    const Vector3 velocity = pose.velocity_at(product(pose.turn, part.pivot));
    state.now = pose;
    state.peak_speed = std::max(state.peak_speed, std::sqrt(dot(velocity, velocity)));
  }

  KERNOS_INLINE Pose placed(const Part& part, double step) const {
    return placed_by(part, cell, [&](int k) { return formulas(6 * part.body + k, {}, step * dt); });
  }

  // A formula need have no value before the start.
  KERNOS_INLINE Pose by_formulas(const Part& part, double step) const {
    const double back = step > 0 ? 0.5 : 0;
    const Pose before = placed(part, step - back);
    const Pose after = placed(part, step + 0.5);
    Pose pose = placed(part, step);
    const auto pivot_of = [&](const Pose& at) {
      return plus(at.centre, product(at.turn, part.pivot));
    };
    pose.spin = times(turn_of(product(after.turn, transposed(before.turn))), 1 / (back + 0.5));
    pose.velocity = minus(times(minus(pivot_of(after), pivot_of(before)), 1 / (back + 0.5)),
                          cross(pose.spin, product(pose.turn, part.pivot)));
    return pose;
  }

  KERNOS_INLINE static Matrix3 turned_inertia(const Part& part, const Pose& pose) {
    return product(pose.turn, product(part.inertia, transposed(pose.turn)));
  }

  // Since the last step. What sticks out of the fluid holds none.
  KERNOS_INLINE static Wrench inner_gain(const Part& part, PartState& state,
                                         const MarkerSums& sums) {
    const Pose& pose = state.now;
    const Wrench carried{times(pose.velocity, part.volume),
                         product(turned_inertia(part, pose), pose.spin)};
    const double count = part.inner_markers;
    const double wetness = count > 0 ? sums.inner_wetness / count : std::min(sums.mass, 1.0);
    Wrench slipping;
    slipping.add(sums.inner_slip, count > 0 ? part.volume / count : 0);
    Wrench gain = slipping;
    gain.add(state.slipping, -1);
    gain.add(carried, wetness);
    gain.add(state.carried, -wetness);
    const bool is_known = state.has_stepped != 0;
    state.carried = carried;
    state.slipping = slipping;
    state.has_stepped = 1;
    return is_known ? gain : Wrench{};
  }

  // Changes the velocity and the spin, and the load by what that takes off the pull.
  KERNOS_INLINE void accelerate(const Part& part, const MarkerSums& sums, Wrench drive,
                                Wrench& load, Pose& pose) const {
    const double mass = part.density * part.volume;
    const Matrix3 inertia = turned_inertia(part, pose);
    const Vector3 gyration = times(cross(pose.spin, product(inertia, pose.spin)), -part.density);
    drive.add({times(gravity, mass - part.volume), gyration});
    drive.add(load);

    // The change in velocity is eliminated, which leaves three equations for that in spin.
    const double total = mass + sums.mass;
    Matrix3 m = sums.inertia;
    for (int row = 0; row < 3; ++row) m[row] = plus(m[row], times(inertia[row], part.density));
    add_inertia(m, -1 / total, sums.moment);
    const Vector3 torque = minus(drive.angular, times(cross(sums.moment, drive.linear), 1 / total));
    const Matrix3 cofactors{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])};
    const Vector3 spin = times(product(cofactors, torque), 1 / dot(m[0], cofactors[0]));
    const Vector3 velocity = times(minus(drive.linear, cross(spin, sums.moment)), 1 / total);

    load.add({plus(times(velocity, sums.mass), cross(spin, sums.moment)),
              plus(product(sums.inertia, spin), cross(sums.moment, velocity))},
             -1);
    pose.velocity = plus(pose.velocity, velocity);
    pose.spin = plus(pose.spin, spin);
  }
};

}  // namespace kernos::lbm
