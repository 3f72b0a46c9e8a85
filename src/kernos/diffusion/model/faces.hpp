// Conditions on the domain's faces. The stencil takes a missing neighbour to be the cell itself,
// which closes the face; a "driven" face then adds what crosses it.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/diffusion/model/device_medium.hpp"

namespace kernos::diffusion {

// A cell gains rate * (given - feedback * value).
template <class Real>
struct alignas(2 * sizeof(Real)) FaceCell {
  Real rate;
  Real given;
};

// For a cell that would exchange so much with its like. Values are stored less the datum.
template <class Real>
KERNOS_INLINE FaceCell<Real> face_cell_of(FaceKind kind, double given, double transfer,
                                          Real exchange, double spacing, double datum) {
  double rate = 2 * static_cast<double>(exchange);
  if (kind == FaceKind::flux) rate = rate > 0 ? 1 / spacing : 0;
  if (kind == FaceKind::inflow) rate = 0;
  if (kind == FaceKind::convection) {
    const double film = transfer / spacing;
    rate = film >= 0 ? in_series(rate, film) : std::numeric_limits<double>::quiet_NaN();
  }
  return {static_cast<Real>(rate),
          static_cast<Real>(kind == FaceKind::flux ? given : given - datum)};
}

// The part that kernels capture.
template <class Real>
struct FaceRules {
  unsigned driven = 0;
  std::array<Real, face_count> feedback{};  // 0 for a given flux, else 1
  std::array<const FaceCell<Real>*, face_count> cells{};
};

// Owns the tables and keeps them up to date.
template <class Real>
class Faces {
 public:
  Faces(const Settings& settings, const Layout& layout, const MediumView<Real>& medium)
      : grid_(settings.grid), layout_(layout), medium_(medium) {
    for (int face = 0; face < face_count; ++face) {
      if (!settings.is_driven(face)) continue;
      const Face& condition = settings.faces[face];
      const bool rates_vary = condition.transfer.varies_in_time();
      rates_vary_ = rates_vary_ || rates_vary;
      any_varies_ = any_varies_ || rates_vary || condition.given.varies_in_time();
      if (!grid_.is_bounded(face)) continue;
      tables_[face] = {
          condition.kind, DeviceFormula(condition.given), DeviceFormula(condition.transfer),
          allocate<FaceCell<Real>>("kernos::diffusion::face_table", grid_.layer_on(face).size())};
      rules_.driven |= bit_of(face);
      rules_.feedback[face] = condition.kind == FaceKind::flux ? 0 : 1;
      rules_.cells[face] = tables_[face].cells.data();
      if (rates_vary || condition.given.varies_in_time()) varying_ |= bit_of(face);
      fill_table(face, 0);
    }
  }

  const FaceRules<Real>& rules() const { return rules_; }
  bool rates_vary_in_time() const { return rates_vary_; }
  bool varies_in_time() const { return any_varies_; }

  // Values on faces are then stored less that one.
  void set_datum(double datum, double time) {
    datum_ = datum;
    for (int face = 0; face < face_count; ++face) {
      if ((rules_.driven & bit_of(face)) != 0) fill_table(face, time);
    }
  }

  void set_time(double time) {
    for (int face = 0; face < face_count; ++face) {
      if ((varying_ & bit_of(face)) != 0) fill_table(face, time);
    }
  }

  // These two are public only because nvcc wants that of a kernel's function and its types.
  struct Table {
    FaceKind kind = FaceKind::flux;
    DeviceFormula given;
    DeviceFormula transfer;
    Array<FaceCell<Real>> cells;
  };

  void fill_table(int face, double time) {
    const Grid grid = grid_;
    const Layout layout = layout_;
    const MediumView<Real> medium = medium_;
    const Box layer = grid.layer_on(face);
    const Table table = tables_[face];
    const double datum = datum_;
    for_each_cell(
        "kernos::diffusion::fill_face_table", layer, KOKKOS_LAMBDA(const Index3& cell) {
          Vector3 at = grid.centre(cell);
          at[axis_of(face)] = grid.face_position(face);
          const Place own = medium.place(layout.offset_of(cell));
          table.cells(layer.offset_of(cell)) =
              face_cell_of(table.kind, table.given(at, time), table.transfer(at, time),
                           medium.own_exchange(face, own), grid.spacing[axis_of(face)], datum);
        });
  }

 private:
  Grid grid_;
  Layout layout_;
  MediumView<Real> medium_;
  FaceRules<Real> rules_;
  double datum_ = 0;
  unsigned varying_ = 0;
  bool rates_vary_ = false;  // these two on any rank
  bool any_varies_ = false;
  std::array<Table, face_count> tables_;
};

}  // namespace kernos::diffusion
