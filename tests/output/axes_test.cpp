#include "kernos/output/plots/axes.hpp"

#include <gmock/gmock.h>

namespace kernos::io {
namespace {

std::vector<std::string> tick_texts(double low, double high) {
  std::vector<std::string> texts;
  for (const Tick& tick : ticks_of({{}, low, high}, 120, 30)) texts.push_back(tick.text);
  return texts;
}

TEST(Ticks, AreRoundAndHaveTheDigitsThatTellThemApart) {
  using testing::ElementsAre;
  EXPECT_THAT(tick_texts(-1, 1), ElementsAre("−1.0", "−0.5", "0", "0.5", "1.0"));
  EXPECT_THAT(tick_texts(101324.97, 101325.04),
              ElementsAre("101324.98", "101325.00", "101325.02", "101325.04"));
  EXPECT_THAT(tick_texts(1e-9, 2.9e-9), ElementsAre("1.0e-09", "1.5e-09", "2.0e-09", "2.5e-09"));
  EXPECT_THAT(tick_texts(-1e308, 1e308), testing::IsEmpty());
}

}  // namespace
}  // namespace kernos::io
