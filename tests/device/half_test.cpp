#include "kernos/device/half.hpp"

#include <gtest/gtest.h>

#include "kernos/device/array.hpp"
#include "kernos/device/loops.hpp"

namespace kernos {
namespace {

constexpr int finite_count = 0x7c00;

// From the definition of binary16.
float value_of(int bits) {
  const int exponent = bits >> 10;
  return std::ldexp(static_cast<float>((bits & 1023) + (exponent > 0 ? 1024 : 0)),
                    std::max(exponent, 1) - 25);
}

std::vector<float> round_trips(const std::vector<float>& values) {
  const Array<float> array = to_device("values", values);
  for_each_index(
      "round_trip", std::ssize(values),
      KOKKOS_LAMBDA(std::int64_t k) { array(k) = to_float(to_half(array(k))); });
  return to_host(array);
}

TEST(Half, RoundsToTheNearestAndTiesToEven) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<float> given{1e9F, infinity};
  std::vector<float> wanted{infinity, infinity};
  for (int bits = 0; bits < finite_count; ++bits) {
    const float low = value_of(bits);
    const float tie = (low + value_of(bits + 1)) / 2;
    const float high = bits + 1 < finite_count ? value_of(bits + 1) : infinity;
    given.insert(given.end(), {-low, std::nextafter(tie, 0.0F), tie, std::nextafter(tie, high)});
    wanted.insert(wanted.end(), {-low, low, bits % 2 == 0 ? low : high, high});
  }
  EXPECT_EQ(round_trips(given), wanted);
  EXPECT_TRUE(std::isnan(round_trips({std::nanf("")})[0]));
}

}  // namespace
}  // namespace kernos
