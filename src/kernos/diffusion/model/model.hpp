// The finite-volume model on the device: the medium, the faces and the sources at one time.
#pragma once

#include "kernos/diffusion/model/model_view.hpp"
#include "kernos/diffusion/steps/step_choice.hpp"

namespace kernos::diffusion {

template <class Real>
class Model {
 public:
  explicit Model(const Settings& settings);

  const Grid& grid() const { return grid_; }
  const Layout& layout() const { return layout_; }
  const Exchange& halo() const { return halo_; }
  const NodeList& nodes() const { return nodes_; }
  bool has_laws() const { return has_laws_; }
  const Real* sinks() const { return data_of(sinks_); }

  bool rates_vary_in_time() const {
    return faces_.rates_vary_in_time() || borders_.rates_vary_in_time();
  }
  bool varies_in_time() const {
    return faces_.varies_in_time() || borders_.varies_in_time() ||
           source_formulas_.varies_in_time() || held_formulas_.varies_in_time();
  }

  ModelView<Real> view() const {
    return {layout_,         medium_.view(),     faces_.rules(),
            sources_.data(), has_source_field_,  fall_,
            datum_,          grid_.spacing,      nodes_.view(),
            borders_.view(), laws_.enthalpies(), is_for_solves_ ? sinks() : nullptr};
  }

  Array<Real> initial_field(const Settings& settings) const;
  void initialise(const Array<Real>& field, const Settings& settings) const;

  // For a field that has been given cell by cell: each further piece takes the value of its own
  // material beside it. It fills the ghosts.
  void spread_to_pieces(const Array<Real>& field) const;

  // Fields are then stored less that value. The caller moves those that it has.
  void set_datum(Real datum, double time);

  // Brings the faces, the walls, the sources and the field's held regions up to date.
  void set_time(double time, const Array<Real>& field);
  void hold(double time, const Array<Real>& field) const;

  // Brings all that depends on the value up to date. Throws BrokenLaw.
  void follow(double time, const Array<Real>& field);

  // After the conductivities of cells have been written.
  void follow_conductivities(double time, const Array<Real>& field);

  // Stores the sources cell by cell from now on.
  const Array<Real>& source_field();

  // Takes new faces, and a ramp.
  void drive(const Settings& settings, const Vector3& fall);

 private:
  void weigh_walls(double time, const Real* field) const;

  Grid grid_;
  Layout layout_;
  NodeList nodes_;
  Exchange halo_;
  DeviceMedium<Real> medium_;
  Faces<Real> faces_;
  Borders<Real> borders_;
  Laws laws_;
  RegionFormulas source_formulas_;
  RegionFormulas held_formulas_;
  Array<Real> sources_, sinks_;
  bool has_laws_;
  bool is_for_solves_;
  bool has_source_field_ = false;
  Vector3 fall_{};
  Real datum_ = 0;
};

// Compiled once, in model.cpp.
extern template class Model<float>;
extern template class Model<double>;

}  // namespace kernos::diffusion
