#include "kernos/device/crowding.hpp"

#include <gtest/gtest.h>

namespace kernos {
namespace {

// Loops of 0.1 ms on two threads, of which every so many stall. Returns whether they were ever
// taken for crowded.
bool seems_crowded(int period, double stall) {
  Crowding crowding;
  double now = 1000;
  for (int loop = 1; loop <= 10'000; ++loop) {
    const double end = now + 1e-4 + (loop % period == 0 ? stall : 0);
    crowding.record(now, end, 1.8e-4);
    now = end;
    if (crowding.is_crowded(now)) return !crowding.is_crowded(now + 1);
  }
  return false;
}

TEST(Crowding, ShowsInFrequentStallsAndPasses) {
  EXPECT_TRUE(seems_crowded(1, 4e-3));
  EXPECT_TRUE(seems_crowded(30, 4e-3));
}

TEST(Crowding, IsNotMistakenForARareStallHoweverLong) {
  EXPECT_FALSE(seems_crowded(1, 0));
  EXPECT_FALSE(seems_crowded(500, 4e-3));
  EXPECT_FALSE(seems_crowded(500, 2));
}

}  // namespace
}  // namespace kernos
