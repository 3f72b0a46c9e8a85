#include <numbers>

#include "kernos/lbm/readout/oscillation.hpp"
#include "support.hpp"

namespace kernos::lbm {
namespace {

TEST(SeriesOfForces, KeepShortAndLongPeriodsInBoundedRoom) {
  for (const double period : {11.3, 97.0, 640.0, 9000.0}) {
    Series series;
    for (int k = 0; k < 60'000; ++k) {
      // The early peaks are the highest.
      series.add(3 + (k < 2 * period ? 1.5 : 1) * std::sin(2 * std::numbers::pi * k / period));
    }
    const Oscillation found = series.analysis(1e-3);
    EXPECT_NEAR(found.period.value_or(0), period, 1e-3 * period);
    EXPECT_NEAR(found.mean, 3, 2e-3);
    EXPECT_NEAR(found.max, 4.5, 5e-3);
    EXPECT_LE(series.recent.size() + series.blocks.size(),
              Series::most_recent + Series::most_blocks);
  }
}

}  // namespace
}  // namespace kernos::lbm
