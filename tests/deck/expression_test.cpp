#include <gmock/gmock.h>

#include <numbers>

#include "support.hpp"

namespace kernos {
namespace {

using test::formula;

TEST(Expression, EvaluatesAsCppDoes) {
  const double x = 0.3;
  const double y = -1.7;
  const double z = 2.5;
  const double t = 4;
  const std::vector<std::pair<std::string, double>> cases{
      {"x - y / z * t + 1e-1", x - y / z * t + 0.1},
      {"-x^2 + +y - 2^-1", -x * x + y - 0.5},
      {"2^3^2 * z^x", 512 * std::pow(z, x)},
      {"sin(pi * x) * cos(y) / tan(z)", std::sin(std::numbers::pi * x) * std::cos(y) / std::tan(z)},
      {"exp(x) + log(z) + ln(t) + log10(100) + log2(t)", std::exp(x) + std::log(z * t) + 4},
      {"asin(x) + 2 * acos(x) + atan(y) - atan2(y, z)",
       std::asin(x) + 2 * std::acos(x) + std::atan(y) - std::atan2(y, z)},
      {"sinh(x) - cosh(y) * tanh(z) + erf(x) - erfc(z)",
       std::sinh(x) - std::cosh(y) * std::tanh(z) + std::erf(x) - std::erfc(z)},
      {"sqrt(t) + abs(y) * sign(y) + floor(y) + 3 * ceil(x) + round(y)", 2 + y - 2 + 3 - 2},
      {"min(x, y, z) + max(x) + max(1, t, 2, z) + mod(y, 1) + pow(t, 1.5)", y + x + 4 + 0.3 + 8},
      {"x < y ? 1 : z >= 2.5 && (t == 3 || t != 5) ? 2 : 3", 2},
      {"(x <= 0.3) + (y > 0 ? sqrt(y) : 7)\n * 2", 15}};
  for (const auto& [text, wanted] : cases)
    EXPECT_NEAR(formula(text)({x, y, z}, t), wanted, 1e-12) << text;
}

TEST(Expression, KnowsWhatItDependsOn) {
  EXPECT_TRUE(formula("2 * (1 - cos(0))").is_zero());
  EXPECT_FALSE(formula("x").varies_in_time());
  EXPECT_TRUE(formula("min(t, 1)").varies_in_time());
}

TEST(Expression, NamesWhatIsWrong) {
  std::string deep = "x";
  for (int level = 0; level < 40; ++level) deep = std::string("x + (").append(deep).append(")");
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"4 * speed", "speed"},
                                                        {"sin(x", "parenthesis"},
                                                        {"0,5", "comma"},
                                                        {"x = 1", "=="},
                                                        {deep, "nests"}}) {
    EXPECT_THAT(test::input_error_of([&expression = text] { formula(expression); }),
                testing::HasSubstr(cause));
  }
}

}  // namespace
}  // namespace kernos
