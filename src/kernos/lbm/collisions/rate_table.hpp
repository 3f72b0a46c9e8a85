// The relaxation rates of a fluid whose viscosity follows its shear rate. A cell knows its stress,
// which is the product of the two, so the law is solved for the stress once and kept as a table.
#pragma once

#include <cstring>
#include <vector>

#include "kernos/core/portable.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

template <class Real>
struct Rates {
  Real even;
  Real odd;
};

// Both rates as straight lines in the stress's sum of squares, over a short range of that.
template <class Real>
struct alignas(4 * sizeof(Real)) RateLines {
  Real even, even_slope;
  Real odd, odd_slope;
};

// The leading bits of a float count such ranges, with 32 for each factor of two.
inline constexpr float least_squares = 0x1p-80F, most_squares = 0x1.ffp-1F;
inline constexpr int rate_line_shift = 18, rate_line_count = 80 * 32;
inline constexpr int first_rate_line = (127 - 80) * 32;

template <class Real>
KERNOS_INLINE Rates<Real> look_up_rates(const RateLines<Real>* table, Real squares) {
  constexpr auto least = static_cast<Real>(least_squares);
  constexpr auto most = static_cast<Real>(most_squares);
  squares = squares > least ? squares : least;
  squares = squares < most ? squares : most;
  const auto rounded = static_cast<float>(squares);
  std::int32_t bits = 0;
  std::memcpy(&bits, &rounded, sizeof(bits));
  const RateLines<Real>& lines = table[(bits >> rate_line_shift) - first_rate_line];
  return {multiply_add(lines.even_slope, squares, lines.even),
          multiply_add(lines.odd_slope, squares, lines.odd)};
}

// The relaxation time less 1/2 stays within these multiples of the settings' own.
inline constexpr double thinnest_fluid = 1e-3, thickest_fluid = 1e4;

// With the eddy viscosity. Empty without Settings::viscosity_law.
template <class Real>
std::vector<RateLines<Real>> make_rate_table(const Settings& settings);

}  // namespace kernos::lbm
