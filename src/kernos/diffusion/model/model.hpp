// The finite-volume model on the device: the medium, the faces and the sources at one time.
#pragma once

#include "kernos/device/exchange.hpp"
#include "kernos/device/sites.hpp"
#include "kernos/diffusion/model/faces.hpp"
#include "kernos/diffusion/model/region_formulas.hpp"
#include "kernos/diffusion/steps/step_choice.hpp"

namespace kernos::diffusion {

// What enters a cell through one of its faces, per volume, is rate * difference.
struct Link {
  double rate = 0;
  double difference = 0;

  KERNOS_INLINE double inflow() const { return rate * difference; }
};

template <class Real>
struct ModelView {
  Layout layout;
  MediumView<Real> medium;
  FaceRules<Real> faces;
  const Real* sources = nullptr;  // by cell or by label
  bool has_source_field = false;
  Vector3 fall{};  // from each cell to the next, of a ramp that is added to the stored field
  Real datum = 0;  // likewise, in all cells

  KERNOS_INLINE Real source(const Place& own) const {
    if (sources == nullptr) return 0;
    return read_only(sources[has_source_field ? own.offset : own.label]);
  }

  // For a driven face that the cell touches.
  KERNOS_INLINE FaceCell<Real> on_face(const Site& site, int face) const {
    const std::array<int, 3>& at = site.index;
    return faces.cells[face][layout.offset_on_face(axis_of(face), at[0], at[1], at[2])];
  }

  // With no rate for any other.
  KERNOS_INLINE FaceCell<Real> face_cell(const Site& site, int face) const {
    return (site.faces & faces.driven & bit_of(face)) != 0 ? on_face(site, face) : FaceCell<Real>{};
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE Link link(const Site& site, int face, const Real* field) const {
    const auto value = static_cast<double>(field[site.offset]);
    const double rise = is_high(face) ? -fall[axis_of(face)] : fall[axis_of(face)];
    if ((site.faces & bit_of(face)) != 0) {
      const FaceCell<Real> outside = face_cell(site, face);
      return {
          static_cast<double>(outside.rate),
          static_cast<double>(outside.given) - (faces.feedback[face] != 0 ? value : 0) + rise / 2};
    }
    return {static_cast<double>(
                medium.template exchange<Known>(face, medium.template place<Known>(site.offset),
                                                medium.template place<Known>(site.beyond(face)))),
            static_cast<double>(field[site.beyond(face)]) - value + rise};
  }
};

template <class Real>
class Model {
 public:
  explicit Model(const Settings& settings)
      : grid_(settings.grid),
        layout_(grid_, sizeof(Real), ghost_depth_for(settings)),
        halo_(routes_across_faces(grid_, layout_), sizeof(Real)),
        medium_(settings, layout_),
        faces_(settings, layout_, medium_.view()),
        source_formulas_(settings.medium, [](const Material& own) { return own.source; }),
        held_formulas_(settings.medium, [](const Material& own) { return own.held_value; }) {
    if (!settings.medium.has_constant_sources()) {
      source_field();
    } else if (settings.medium.has_sources()) {
      std::vector<Real> by_label;
      for (const Material& material : settings.medium.materials)
        by_label.push_back(static_cast<Real>(material.source({}, 0)));
      sources_ = to_device("kernos::diffusion::sources", by_label);
    }
  }

  const Grid& grid() const { return grid_; }
  const Layout& layout() const { return layout_; }
  const Exchange& halo() const { return halo_; }
  bool rates_vary_in_time() const { return faces_.rates_vary_in_time(); }

  bool varies_in_time() const {
    return faces_.varies_in_time() || source_formulas_.varies_in_time() ||
           held_formulas_.varies_in_time();
  }

  ModelView<Real> view() const {
    return {layout_,           medium_.view(), faces_.rules(), sources_.data(),
            has_source_field_, fall_,          datum_};
  }

  Array<Real> initial_field(const Settings& settings) const {
    Array<Real> field = allocate_zeros<Real>("kernos::diffusion::value", layout_.size);
    initialise(field, settings);
    return field;
  }

  void initialise(const Array<Real>& field, const Settings& settings) const {
    const auto datum = static_cast<double>(datum_);
    if (settings.initial_field) {
      upload(field, grid_, layout_,
             [&](const Index3& cell) { return settings.initial_field->at(cell) - datum; });
    }
    const RegionFormulas formulas(settings.medium, [&](const Material& own) {
      if (own.held_value) return own.held_value;
      return own.initial_value || settings.initial_field ? own.initial_value
                                                         : settings.initial_value;
    });
    formulas.fill(field, grid_, layout_, medium_.view(), 0, datum);
    wait_for_device();
  }

  // Fields are then stored less that value. The caller moves those that it has.
  void set_datum(Real datum, double time) {
    faces_.set_datum(static_cast<double>(datum_ = datum), time);
  }

  // Brings the faces, the sources and the field's held regions up to date.
  void set_time(double time, const Array<Real>& field) {
    faces_.set_time(time);
    if (source_formulas_.varies_in_time())
      source_formulas_.fill(sources_, grid_, layout_, medium_.view(), time);
    if (held_formulas_.varies_in_time()) hold(time, field);
  }

  void hold(double time, const Array<Real>& field) const {
    held_formulas_.fill(field, grid_, layout_, medium_.view(), time, static_cast<double>(datum_));
  }

  // Stores the sources cell by cell from now on.
  const Array<Real>& source_field() {
    if (!std::exchange(has_source_field_, true)) {
      sources_ = allocate<Real>("kernos::diffusion::sources", layout_.size);
      source_formulas_.fill(sources_, grid_, layout_, medium_.view(), 0);
    }
    return sources_;
  }

  // Takes new faces, and a ramp.
  void drive(const Settings& settings, const Vector3& fall) {
    faces_ = Faces<Real>(settings, layout_, medium_.view());
    fall_ = fall;
  }

 private:
  Grid grid_;
  Layout layout_;
  Exchange halo_;
  DeviceMedium<Real> medium_;
  Faces<Real> faces_;
  RegionFormulas source_formulas_;
  RegionFormulas held_formulas_;
  Array<Real> sources_;
  bool has_source_field_ = false;
  Vector3 fall_{};
  Real datum_ = 0;
};

// Compiled once, in field_solver.cpp.
extern template class Model<float>;
extern template class Model<double>;

}  // namespace kernos::diffusion
