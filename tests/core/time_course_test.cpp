#include "kernos/core/time_course.hpp"

#include <numbers>

#include "kernos/core/hash.hpp"
#include "support.hpp"

namespace kernos {
namespace {

TEST(Intervals, HoldEveryValueAndCloseIn) {
  for (const char* text :
       {"sin(3 * t) * cos(t + x)", "exp(-(t - 1)^2) / (2 + t^2)", "abs(t)^1.5 - cosh(t) + t^3",
        "mod(t, 0.7) + floor(t) * sign(x)", "t < 1 && t >= -1 ? tan(t) : atan2(t, x)",
        "min(t, x) * max(t, 0) + (t == x) + (t > 2 || x != 0)",
        "sqrt(t^2 + 1) - log(2 + erf(t))"}) {
    const Formula formula = test::formula(text);
    for (int k = 0; k < 300; ++k) {
      const auto random = [&](int n) {
        return static_cast<double>(random_bits(k, n) >> 11U) * 0x1p-53;
      };
      const double start = 8 * random(0) - 4;
      const double width = 3 * random(1);
      const double x = 2 * random(2) - 1;
      const Interval wide = bounds_of(formula, {{{x - width, x}, {}, {}, {start, start + width}}});
      const Interval narrow = bounds_of(formula, {{{x, x}, {}, {}, {start, start + 1e-9}}});
      const double value = formula({x - width * random(3), 0, 0}, start + width * random(4));
      EXPECT_TRUE(wide.low <= value && value <= wide.high) << text;
      EXPECT_LT(narrow.high - narrow.low, 1e-6) << text;
    }
  }
}

TEST(TimeCourses, FindAPulseOfABillionthOfTheRun) {
  const TimeCourse box(test::formula("t > 0.3 && t < 0.3 + 1e-9 ? 5 : 0"), {}, true, 0, 1);
  EXPECT_NEAR(box.time_scale(), 0.5e-9, 1e-12);
  EXPECT_NEAR(box.sampling_error(7e-3, true), 1, 1e-3);
  EXPECT_NEAR(box.settles_at(0.01), 0.3, 2e-9);
  const TimeCourse bell(test::formula("exp(-((t - 0.7) / 1e-9)^2)"), {}, true, 0, 1);
  EXPECT_NEAR(bell.time_scale(), std::sqrt(std::numbers::pi) * 0.5e-9, 2e-11);
}

TEST(TimeCourses, OfAMillionPeriodsAreThoseOfAFew) {
  const TimeCourse wave(test::formula("sin(2 * pi * t)"), {}, true, 0, 1e6);
  EXPECT_NEAR(wave.time_scale(), 0.5 / std::numbers::pi, 0.005);
  EXPECT_EQ(wave.settles_at(0.01), 1e6);
}

}  // namespace
}  // namespace kernos
