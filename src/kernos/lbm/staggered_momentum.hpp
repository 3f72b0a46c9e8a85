// A lattice conserves more than it should. In each connected part of the fluid, the momentum along
// an axis, summed with signs that alternate along it, only changes its own sign in a step (Zanetti,
// 1989). What a start has of it stays for ever, as a flickering checkerboard. A force or a moving
// wall shifts the value about which it flickers, so a trial step is the way to find how much that
// is.
#pragma once

#include <bit>

#include "kernos/device/array.hpp"
#include "kernos/geometry/runs.hpp"
#include "kernos/lbm/readout/cell_view.hpp"

namespace kernos::lbm {

class StaggeredMomentum {
 public:
  // The labels are on the host.
  StaggeredMomentum(const Grid& grid, const geometry::LabelView& labels)
      : scale_(0x1p62 / static_cast<double>(
                            std::bit_ceil(2 * static_cast<std::uint64_t>(grid.domain().size())))) {
    geometry::Runs found(grid, labels);
    std::vector<geometry::Joint> joints = found.joints();
    // The signs do not alternate across the ends of an odd period.
    std::erase_if(joints, [&](const geometry::Joint& joint) {
      return joint.wrapped_axis >= 0 && grid.cells[joint.wrapped_axis] % 2 == 1;
    });
    geometry::PartNumbers numbers(joints);
    std::vector<Run> runs;
    found.visit([&](const Index3& first, int length, int part) {
      runs.push_back({grid.owned.offset_of(first), length, static_cast<int>(numbers(part))});
    });
    shared_ = numbers.shared();
    sizes_.resize(numbers.count());
    for (const Run& run : runs) sizes_[run.part] += run.length;
    ranks::sum(std::span(sizes_).first(shared_));
    runs_ = to_device("kernos::lbm::runs", runs);
    sums_ = allocate_zeros<Whole>("kernos::lbm::staggered_sums", 3 * numbers.count());
  }

  // With 1 before the trial step, and -1 after it. Whole numbers add up the same in any order.
  template <class Flow, class Real = typename Flow::Real>
  void add(const Flow& flow, const Box& owned, int sign) const {
    const Array<Run> runs = runs_;
    const Array<Whole> sums = sums_;
    const double scale = sign * scale_;
    for_each_index(
        "kernos::lbm::sum_staggered", std::ssize(runs), KOKKOS_LAMBDA(std::int64_t k) {
          std::array<Whole, 3> own{};
          Index3 cell = owned.cell_at(runs(k).first);
          for (int left = runs(k).length; left > 0; --left, ++cell[0]) {
            const Moments<Real> state = flow.moments(cell);
            for (int axis = 0; axis < 3; ++axis) {
              const auto momentum = static_cast<double>(state.velocity[axis] * state.inertia);
              if (std::fabs(momentum) < 1)
                own[axis] += std::llround(sign_at(cell, axis) * scale * momentum);
            }
          }
          for (int axis = 0; axis < 3; ++axis)
            Kokkos::atomic_add(&sums(3 * runs(k).part + axis), own[axis]);
        });
  }

  // After both. Returns whether any part's checkerboard is above that lattice velocity.
  bool find_amplitudes(double least) {
    const std::vector<Whole> sums = to_host(sums_);
    std::vector<std::uint64_t> pooled(sums.begin(), sums.end());
    ranks::sum(std::span(pooled).first(3 * shared_));
    std::vector<double> amplitudes(pooled.size());
    bool is_any = false;
    for (std::size_t k = 0; k < pooled.size(); ++k) {
      const double amplitude = static_cast<double>(static_cast<std::int64_t>(pooled[k])) /
                               (2 * scale_ * static_cast<double>(sizes_[k / 3]));
      if (std::abs(amplitude) <= std::max(least, 1 / scale_)) continue;
      amplitudes[k] = amplitude;
      is_any = true;
    }
    amplitudes_ = to_device("kernos::lbm::staggered_amplitudes", amplitudes);
    return ranks::any(is_any);
  }

  // From a flow that is at its start again, in equilibrium.
  template <class Flow, class Real = typename Flow::Real>
  void remove(const Flow& flow, const Box& owned) const {
    const Array<Run> runs = runs_;
    const Array<double> amplitudes = amplitudes_;
    for_each_index(
        "kernos::lbm::remove_staggered", std::ssize(runs), KOKKOS_LAMBDA(std::int64_t k) {
          Index3 cell = owned.cell_at(runs(k).first);
          for (int left = runs(k).length; left > 0; --left, ++cell[0]) {
            const Moments<Real> state = flow.moments(cell);
            std::array<Real, 3> velocity = state.velocity;
            for (int axis = 0; axis < 3; ++axis)
              velocity[axis] -=
                  static_cast<Real>(sign_at(cell, axis) * amplitudes(3 * runs(k).part + axis)) /
                  state.inertia;
            flow.assign(cell, flow.fluid_in(cell).equilibrium(state.excess_density, velocity));
          }
        });
    wait_for_device();
  }

  // These are public only because nvcc wants that of what a kernel uses.
  using Whole = unsigned long long;  // NOLINT(*-runtime-int): the type that GPUs add atomically
  struct Run {
    std::int64_t first;  // among the owned cells
    int length;
    int part;
  };
  KERNOS_INLINE static double sign_at(const Index3& cell, int axis) {
    return cell[axis] % 2 == 0 ? 1 : -1;
  }

 private:
  double scale_;
  std::int64_t shared_ = 0;
  std::vector<std::uint64_t> sizes_;  // of the parts, in cells
  Array<Run> runs_;
  Array<Whole> sums_;
  Array<double> amplitudes_;
};

// Whether a start can have any. The steps themselves let it out through a pressure face.
inline bool may_start_staggered(const Settings& settings) {
  bool has_outlet = false;
  bool has_moving_face = false;
  const auto moves = [](const VectorFormula& velocity) {
    return std::ranges::any_of(velocity, [](const Formula& part) { return !part.is_zero(); });
  };
  for (int face = 0; face < face_count; ++face) {
    if (!settings.is_boundary(face)) continue;
    has_outlet = has_outlet || settings.faces[face].kind == FaceKind::pressure;
    has_moving_face = has_moving_face || moves(settings.faces[face].velocity);
  }
  for (const Opening& opening : settings.openings)
    (opening.sets_pressure() ? has_outlet : has_moving_face) = true;
  return moves(settings.initial_velocity) || settings.initial_flow ||
         (!has_outlet && (has_moving_face || std::ranges::any_of(settings.bodies, &Body::moves)));
}

}  // namespace kernos::lbm
