// Owns the arrays behind FaceRules, and keeps the given values up to date.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/device/loops.hpp"
#include "kernos/geometry/label_view.hpp"
#include "kernos/lbm/boundaries/face_rules.hpp"
#include "kernos/lbm/boundaries/links.hpp"
#include "kernos/lbm/storage/routes.hpp"

namespace kernos::lbm {

template <class Lattice, class Real>
class Faces {
 public:
  Faces(const Settings& settings, const Units& units, const geometry::LabelView& labels,
        std::span<const Link> thin = {})
      : grid_(settings.grid),
        units_(units),
        labels_(labels),
        rules_{{face_layout(grid_, 0), face_layout(grid_, 1), face_layout(grid_, 2)}} {
    for (int face = 0; face < face_count; ++face) {
      if (settings.is_boundary(face))
        (settings.faces[face].is_open() ? open_ : closed_) |= bit_of(face);
    }
    for (int face = 0; face < face_count; ++face) {
      if (settings.is_driven(face) && grid_.is_bounded(face)) {
        parted_[face] = to_device("kernos::lbm::parted", parted_entries(settings, face, thin));
        add_face(settings, face);
      }
    }
    drop_incoming();
  }

  const FaceRules<Lattice, Real>& rules() const { return rules_; }

  // The faces that fluid may cross.
  unsigned open() const { return open_; }

  bool varies_in_time() const { return varying_ != 0; }

  // Populations meet the face half-way through the step that starts at `time`.
  void prepare_step(double time) {
    for (int face = 0; face < face_count; ++face) {
      if ((varying_ & bit_of(face)) != 0) fill_given(face, time + units_.time / 2);
    }
  }

  // Pressure and slip faces fill a cell's links from its neighbours along the face.
  void share_incoming(Phase finished) const {
    for (int face = 0; face < face_count; ++face)
      along_faces_[face].fill_ghosts(rules_.incoming[1 - static_cast<int>(finished)][face]);
  }

  // For when the populations are set from outside, with the incoming ones already among them.
  void drop_incoming() {
    for (const Array<Real>& incoming : incoming_) {
      fill(incoming, std::numeric_limits<Real>::quiet_NaN());
    }
  }

  // Public only because nvcc wants that of a function with a kernel in it.
  void fill_given(int face, double time) {
    std::array<std::pair<Direction, double>, links_per_cell> links{};
    int count = 0;
    for (const Direction& c : Lattice::directions) {
      const unsigned crossing = faces_crossed(c);
      if ((crossing & bit_of(face)) == 0) continue;
      links[count++] = {c, Lattice::weight_by_squared_length[std::popcount(crossing)]};
    }
    const Grid grid = grid_;
    const Units units = units_;
    const geometry::LabelView labels = labels_;
    const Box layer = grid.layer_on(face);
    const Layout layout = rules_.layouts[axis_of(face)];
    const bool at_pressure = (rules_.at_pressure & bit_of(face)) != 0;
    const std::array<DeviceFormula, 3> formulas = formulas_[face];
    const unsigned closed = (rules_.sliding & bit_of(face)) != 0 ? closed_ : 0;
    Real* const given = rules_.given[face];
    for_each_index(
        "kernos::lbm::fill_face", links_per_cell * layer.size(), KOKKOS_LAMBDA(std::int64_t k) {
          const auto& link = links[k % links_per_cell];
          const Direction& c = link.first;
          Index3 cell = layer.cell_at(k / links_per_cell);
          Vector3 at = grid.centre(cell);
          for (int axis = 0; axis < 3; ++axis) {
            if (!at_pressure || axis == axis_of(face)) at[axis] += c[axis] * grid.spacing[axis] / 2;
          }
          at = grid.clamped(at);

          double value = 0;
          if (labels(cell) != 0) {
            value = std::numeric_limits<double>::quiet_NaN();
          } else if (at_pressure) {
            value = units.excess_density(formulas[0](at, time));
          } else {
            for (int axis = 0; axis < 3; ++axis) {
              // At its edge a lid must not push fluid through the next wall.
              const int side = 2 * axis + (c[axis] > 0 ? 1 : 0);
              if (c[axis] == 0 || ((closed & bit_of(side)) != 0 &&
                                   !grid.domain().contains(step_along(cell, axis, c[axis]))))
                continue;
              value += c[axis] * formulas[axis](at, time);
            }
            value *= 6 * link.second / units.velocity;
          }
          // NaN would pass for "nothing comes in", and a broken formula for a wall.
          if (labels(cell) == 0 && std::isnan(value))
            value = std::numeric_limits<double>::infinity();
          cell[axis_of(face)] = 0;
          given[links_per_cell * layout.offset_of(cell) + k % links_per_cell] =
              static_cast<Real>(value);
        });
    const Array<std::int64_t> parted = parted_[face];
    for_each_index(
        "kernos::lbm::part_face", std::ssize(parted), KOKKOS_LAMBDA(std::int64_t k) {
          given[parted(k)] = std::numeric_limits<Real>::quiet_NaN();
        });
  }

 private:
  static constexpr int links_per_cell = FaceRules<Lattice, Real>::links_per_cell;

  // A link through an edge belongs to the face of higher rank, then to the first. In this order an
  // inlet delivers all of its flow, and an outlet leaves the walls alone.
  static int rank_of(const Face& face) {
    if (face.kind == FaceKind::slip) return -1;
    if (face.kind != FaceKind::wall) return face.kind == FaceKind::velocity ? 3 : 0;
    return face.is_still_wall() ? 1 : 2;
  }

  // Slip and pressure faces pass a population on to the next cell, but not round a thin wall.
  std::vector<std::int64_t> parted_entries(const Settings& settings, int face,
                                           std::span<const Link> thin) const {
    const FaceKind kind = settings.faces[face].kind;
    if (kind != FaceKind::slip && kind != FaceKind::pressure) return {};
    const Layout layout(grid_, bytes_of(settings.precision));
    std::vector<std::int64_t> entries;
    for (const Link& link : thin) {
      const Index3 cell = layout.cell_at(link.fluid);
      const unsigned touched = faces_at(layout, layout.local(cell));
      if ((touched & bit_of(face)) == 0) continue;
      std::int64_t entry = links_per_cell * rules_.layouts[axis_of(face)].offset_of(step_along(
                                                cell, axis_of(face), -cell[axis_of(face)]));
      for (const Direction& c : Lattice::directions) {
        if ((faces_crossed(c) & bit_of(face)) == 0) continue;
        if ((faces_crossed(c) & ~touched) == faces_crossed(Lattice::directions[link.direction]))
          entries.push_back(entry);
        ++entry;
      }
    }
    return entries;
  }

  void add_face(const Settings& settings, int face) {
    const Face& condition = settings.faces[face];
    const bool at_pressure = condition.kind == FaceKind::pressure;
    rules_.driven |= bit_of(face);
    if (at_pressure) rules_.at_pressure |= bit_of(face);
    if (condition.kind == FaceKind::slip) rules_.slipping |= bit_of(face);
    if (condition.kind == FaceKind::wall) rules_.sliding |= bit_of(face);
    if (condition.varies_in_time()) varying_ |= bit_of(face);
    for (int other = 0; other < face_count; ++other) {
      if (std::pair(rank_of(settings.faces[other]), face) > std::pair(rank_of(condition), other)) {
        rules_.outranked_by[face] |= bit_of(other);
      }
    }
    const std::int64_t entries = links_per_cell * rules_.layouts[axis_of(face)].size;
    rules_.given[face] = given_.emplace_back(allocate<Real>("kernos::lbm::given", entries)).data();
    for (auto& incoming : rules_.incoming) {
      incoming[face] =
          incoming_.emplace_back(allocate<Real>("kernos::lbm::incoming", entries)).data();
    }
    for (int axis = 0; axis < 3; ++axis) {
      formulas_[face][axis] =
          DeviceFormula(at_pressure ? condition.pressure : condition.velocity[axis]);
    }
    if (at_pressure || condition.kind == FaceKind::slip)
      along_faces_[face] = {incoming_routes(grid_, axis_of(face), links_per_cell), sizeof(Real)};
    fill_given(face, units_.time / 2);
  }

  Grid grid_;
  Units units_;
  geometry::LabelView labels_;
  FaceRules<Lattice, Real> rules_;
  unsigned open_ = 0;
  unsigned closed_ = 0;
  unsigned varying_ = 0;
  std::vector<Array<Real>> given_;
  std::vector<Array<Real>> incoming_;
  std::array<Array<std::int64_t>, face_count> parted_;
  std::array<Exchange, face_count> along_faces_;
  std::array<std::array<DeviceFormula, 3>, face_count> formulas_;
};

}  // namespace kernos::lbm
