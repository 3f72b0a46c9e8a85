// What a run tells of its bodies, and of where its heat goes.
#pragma once

#include "kernos/diffusion/measure.hpp"

namespace kernos::diffusion {

// For each label, a box around the owned cells that have it.
std::vector<Box> boxes_of_labels(const Medium& medium, const Grid& grid);

template <class Real>
struct Accounts {
  static BodyState of_body(const FieldView<Real>& field, const Settings& settings, int label,
                           const Box& box);
  static Gains of_domain(const FieldView<Real>& field, const UpwindFlux<Real>& upwind,
                         const Grid& grid);
  static double melted(const FieldView<Real>& field, const Settings& settings);
  static std::vector<SpotValue> at_spots(const FieldView<Real>& field, const Grid& grid,
                                         const std::vector<Spot>& spots);
};

extern template struct Accounts<float>;
extern template struct Accounts<double>;

}  // namespace kernos::diffusion
