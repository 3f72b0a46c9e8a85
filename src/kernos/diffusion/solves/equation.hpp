// The linear system of a steady state or an implicit step, with no matrix. In each free cell
//   inflow + source - decay capacity u + shift capacity (base - u) = 0.
#pragma once

#include "kernos/diffusion/model/model.hpp"
#include "kernos/linear/conjugate_gradients.hpp"

namespace kernos::diffusion {

struct Equation {
  Box owned;
  ModelView<double> model;
  double shift = 0;
  const double* base = nullptr;

  template <Storage Known = Storage::any>
  KERNOS_INLINE Place place(std::int64_t offset) const {
    return model.medium.place<Known>(offset);
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE bool is_held(std::int64_t offset) const {
    return model.medium.is_held<Known>(place<Known>(offset));
  }

  template <Storage Known = Storage::any>
  KERNOS_INLINE double conductance(const Site& site, int face) const {
    return model.medium.exchange<Known>(face, place<Known>(site.offset),
                                        place<Known>(site.beyond(face)));
  }

  // What the cell loses for each unit of its value, other than to cells.
  template <Storage Known = Storage::any>
  KERNOS_INLINE double absorption(const Site& site) const {
    const Place own = place<Known>(site.offset);
    double rate = model.medium.capacity<Known>(own) * (shift + model.medium.decay<Known>(own));
    if ((site.faces & model.faces.driven) == 0) return rate;
    unroll<face_count>(
        [&](auto face) { rate += model.faces.feedback[face] * model.face_cell(site, face).rate; });
    return rate;
  }

  // The same with held neighbours, which do not give it back either.
  KERNOS_INLINE double anchorage(const Site& site) const {
    double rate = absorption(site);
    linear::visit_neighbours(*this, site, [&](std::int64_t other, double exchange) {
      if (is_held(other)) rate += exchange;
    });
    return rate;
  }
};

// Conjugate gradients for any equation with the rates and the shift of the first.
class EquationSolver {
 public:
  EquationSolver(const Equation& first, const Model<double>& model);

  linear::Convergence solve(const Equation& equation, double* field,
                            const Stopping& stopping) const;

 private:
  linear::ConjugateGradients method_;
};

}  // namespace kernos::diffusion
