// Conditions on the domain's faces. A population that leaves through a face comes back reversed,
// which is all that a still wall needs. The other, "driven", faces change it before it is stored.
#pragma once

#include "kernos/core/device_formula.hpp"
#include "kernos/core/loops.hpp"
#include "kernos/lbm/populations.hpp"

namespace kernos::lbm {

// Direction I's place among those that leave through a face; their count for I = size.
template <class Lattice, int FaceIndex, int I>
inline constexpr int link_number = static_cast<int>(
    std::count_if(Lattice::directions.begin(), Lattice::directions.begin() + I,
                  [](const Direction& c) { return (faces_crossed(c) & bit_of(FaceIndex)) != 0; }));

// The part that the step kernel captures.
template <class Lattice, class Real>
struct FaceRules {
  using Values = Distribution<Lattice, Real>;
  static constexpr int links_per_cell = link_number<Lattice, 0, Lattice::size>;

  unsigned driven = 0;
  unsigned at_pressure = 0;
  std::array<unsigned, face_count> outranked_by{};
  // By cell, then link: 6 w c.u where the link meets a moving face, or the excess density there.
  std::array<Real*, face_count> tables{};

  // Calls send(face, i, value) with what returns along each link i through a driven face.
  template <class Send>
  KERNOS_INLINE void apply(const Layout& layout, unsigned touched, int x, int y, int z,
                           const Values& before, const Values& after, const Moments<Real>& state,
                           const Send& send) const {
    unroll<2 * Lattice::dimensions>([&](auto face) {
      if ((touched & driven & bit_of(face)) == 0) return;
      // Loaded together: one wait for each link would hold up the thread's whole block.
      const std::int64_t first = links_per_cell * layout.offset_on_face(axis_of(face), x, y, z);
      std::array<Real, links_per_cell> entries{};
      unroll<links_per_cell>([&](auto k) { entries[k] = tables[face][first + k]; });
      unroll<Lattice::size>([&](auto i) {
        if constexpr ((crossed<Lattice, i> & bit_of(face)) != 0) {
          if ((touched & crossed<Lattice, i> & outranked_by[face]) != 0) return;
          const Real given = entries[link_number<Lattice, face, i>];
          if ((at_pressure & bit_of(face)) == 0) {
            send(face, i, after[i] - state.inertia * given);
          } else {
            // Anti-bounce-back that carries the cell's viscous stress over (Ginzburg, Verhaeghe
            // and d'Humieres, 2008), so that a developed profile leaves undisturbed.
            constexpr int back = opposite(i);
            constexpr auto w = static_cast<Real>(weight<Lattice, i>);
            send(face, i,
                 ((before[i] + before[back]) - (after[i] - after[back])) / 2 +
                     2 * w * (given - state.excess_density));
          }
        }
      });
    });
  }
};

// Owns the tables and keeps them up to date.
template <class Lattice, class Real>
class Faces {
 public:
  Faces(const Settings& settings, const Units& units) : grid_(settings.grid), units_(units) {
    for (int face = 0; face < face_count; ++face) {
      const Face& given = settings.faces[face];
      if (!settings.is_boundary(face) || !grid_.is_bounded(face)) continue;
      if (given.is_still_wall()) continue;
      rules_.driven |= bit_of(face);
      if (given.kind == FaceKind::pressure) rules_.at_pressure |= bit_of(face);
      if (given.kind != FaceKind::wall) open_ |= bit_of(face);
      if (given.varies_in_time()) varying_ |= bit_of(face);
      for (int other = 0; other < face_count; ++other) {
        if (std::pair(rank_of(settings.faces[other]), face) > std::pair(rank_of(given), other)) {
          rules_.outranked_by[face] |= bit_of(other);
        }
      }
      const std::int64_t cells = grid_.layer_on(face).size();
      tables_[face] = allocate<Real>("kernos::lbm::face_table", links_per_cell * cells);
      rules_.tables[face] = tables_[face].data();
      for (int axis = 0; axis < 3; ++axis) {
        formulas_[face][axis] =
            DeviceFormula(given.kind == FaceKind::pressure ? given.pressure : given.velocity[axis]);
      }
      fill_table(face, units_.time / 2);
    }
  }

  const FaceRules<Lattice, Real>& rules() const { return rules_; }

  // The faces that fluid may cross.
  unsigned open() const { return open_; }

  // Populations meet the face half-way through the step that starts at `time`.
  void prepare_step(double time) {
    for (int face = 0; face < face_count; ++face) {
      if ((varying_ & bit_of(face)) != 0) fill_table(face, time + units_.time / 2);
    }
  }

  // Public only because nvcc wants that of a function with a kernel in it.
  void fill_table(int face, double time) {
    std::array<std::pair<Direction, double>, links_per_cell> links{};
    int count = 0;
    for (const Direction& c : Lattice::directions) {
      const unsigned crossing = faces_crossed(c);
      if ((crossing & bit_of(face)) == 0) continue;
      links[count++] = {c, Lattice::weight_by_squared_length[std::popcount(crossing)]};
    }
    const Grid grid = grid_;
    const Units units = units_;
    const Box layer = grid.layer_on(face);
    const bool at_pressure = (rules_.at_pressure & bit_of(face)) != 0;
    const std::array<DeviceFormula, 3> formulas = formulas_[face];
    const Array<Real> table = tables_[face];
    for_each_index(
        "kernos::lbm::fill_face_table", links_per_cell * layer.size(),
        KOKKOS_LAMBDA(std::int64_t entry) {
          const auto& link = links[entry % links_per_cell];
          const Direction& c = link.first;
          Vector3 at = grid.centre(layer.cell_at(entry / links_per_cell));
          for (int axis = 0; axis < 3; ++axis) at[axis] += c[axis] * grid.spacing[axis] / 2;
          at = grid.clamped(at);
          if (at_pressure) {
            table(entry) = static_cast<Real>(units.excess_density(formulas[0](at, time)));
            return;
          }
          double speed = 0;
          for (int axis = 0; axis < 3; ++axis) {
            if (c[axis] != 0) speed += c[axis] * formulas[axis](at, time);
          }
          table(entry) = static_cast<Real>(6 * link.second * speed / units.velocity);
        });
  }

 private:
  static constexpr int links_per_cell = FaceRules<Lattice, Real>::links_per_cell;

  // A link through an edge belongs to the face of higher rank, then to the first. In this order an
  // inlet delivers all of its flow, a lid makes no mass, and an outlet leaves the walls alone.
  static int rank_of(const Face& face) {
    if (face.kind != FaceKind::wall) return face.kind == FaceKind::velocity ? 3 : 0;
    return face.is_still_wall() ? 1 : 2;
  }

  Grid grid_;
  Units units_;
  FaceRules<Lattice, Real> rules_;
  unsigned open_ = 0;
  unsigned varying_ = 0;
  std::array<Array<Real>, face_count> tables_;
  std::array<std::array<DeviceFormula, 3>, face_count> formulas_;
};

}  // namespace kernos::lbm
