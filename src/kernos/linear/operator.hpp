// A symmetric 7-point operator on a rank's cells, with no matrix. Row by row it is
//   absorption * u + the sum over the six faces of conductance * (u - the neighbour's u).
//
// A stencil describes one. It is a value that kernels can capture, with these device functions:
//   conductance(site, face)  to the cell beyond that face; the same from both sides
//   absorption(site)         what the cell loses for each unit of its value, other than to cells
//   is_held(offset)          whether the cell's value is given, and so no unknown
// and these on either side:
//   layout()                 of the vectors
//   absorbing_faces()        as bits: the domain's faces for which absorption() reads Site::faces
// It may also have a member `rows`, for cells that follow none of that (rows.hpp), and a constant
// `is_directed`. Then a conductance need not be the same from both sides, as in a flow.
#pragma once

#include "kernos/device/sites.hpp"

namespace kernos::linear {

// What a Krylov method needs of an operator. Directions are in single precision, and 0 in held
// cells.
class Operator {
 public:
  virtual ~Operator() = default;

  // Of a vector, with its ghosts and padding.
  virtual std::int64_t size() const = 0;

  virtual void multiply(const float* direction, double* product) const = 0;

  // correction * the returned unit estimates the error that the residual stands for.
  virtual double precondition(const double* residual, double largest_residual,
                              float* correction) const = 0;
};

// Calls visit(neighbour, conductance) for the six faces; with none where there is no other cell.
template <class Stencil, class Visit>
KERNOS_INLINE void visit_neighbours(const Stencil& stencil, const Site& site, const Visit& visit) {
  unroll<face_count>([&](auto face) {
    const double conductance = stencil.conductance(site, face);
    visit(site.beyond(face), site.steps[face] == 0 ? 0 : conductance);
  });
}

// Differences come first, or a good conductor's rounding would drown a poor one's flux.
template <class Stencil>
KERNOS_INLINE double row_product(const Stencil& stencil, const Site& site, const float* vector) {
  const auto own = static_cast<double>(vector[site.offset]);
  double sum = stencil.absorption(site) * own;
  visit_neighbours(stencil, site, [&](std::int64_t other, double conductance) {
    sum = multiply_add(conductance, own - static_cast<double>(vector[other]), sum);
  });
  return stencil.is_held(site.offset) ? 0 : sum;
}

}  // namespace kernos::linear
