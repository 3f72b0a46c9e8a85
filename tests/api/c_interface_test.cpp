// The C interface, called as a C program would. docs/examples holds whole programs.
#include <gmock/gmock.h>

#include <numeric>

#include "kernos/kernos.h"
#include "kernos/pairs/random_points.hpp"
#include "support.hpp"

namespace kernos {
namespace {

using test::all_close;
using testing::HasSubstr;

class Handle {
 public:
  Handle(const char* kind, const std::vector<std::int64_t>& cells)
      : status(kernos_create(&solver_, kind, static_cast<int>(cells.size()), cells.data())) {}
  ~Handle() { kernos_destroy(solver_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  int set(const char* key, const std::vector<double>& values) {
    return kernos_set(solver_, key, values.data(), std::ssize(values));
  }
  int put(const char* field, const std::vector<double>& values) {
    return kernos_put(solver_, field, values.data(), std::ssize(values));
  }
  int step(std::int64_t steps) { return kernos_step(solver_, steps); }
  std::vector<double> get(const char* field, std::int64_t count) {
    std::vector<double> values(count, std::nan(""));
    status = kernos_get(solver_, field, values.data(), count);
    return values;
  }

 private:
  kernos_solver* solver_ = nullptr;

 public:
  int status;
};

std::vector<double> noise(std::int64_t count, double scale = 1) {
  std::vector<double> values(count);
  for (std::int64_t k = 0; k < count; ++k) values[k] = scale * random_unit(5, k);
  return values;
}

void expect_refusal(int status, const std::string& cause) {
  EXPECT_EQ(status, KERNOS_BAD_INPUT);
  EXPECT_THAT(kernos_message(), HasSubstr(cause));
}

TEST(CInterface, WeightsMoveAFieldAlongEachAxis) {
  for (const std::int64_t side : {3, 4, 7}) {
    const Box box{{}, {9, side, side}};
    const std::vector<double> start = noise(box.size());
    for (int face = 0; face < face_count; ++face) {
      Handle solver("diffusion", {9, side, side});
      std::vector<double> weights(7);
      weights[1 + face] = 1;
      solver.set("weights", weights);
      solver.put("value", start);
      solver.step(1);
      std::vector<double> wanted;
      visit_cells(box, [&](const Index3& cell) {
        const Index3 other = step_along(cell, axis_of(face), is_high(face) ? 1 : -1);
        wanted.push_back(start[box.offset_of(box.contains(other) ? other : cell)]);
      });
      EXPECT_TRUE(all_close(solver.get("value", box.size()), wanted, 1e-15));
    }
  }
}

TEST(CInterface, AHeatedRodSettlesOnALine) {
  Handle rod("diffusion", {4});
  rod.set("spacing", {0.5});
  rod.set("diffusivity", {2});
  rod.set("dt", {0.05});
  rod.set("xmin.flux", {6});
  rod.set("xmax.convection", {3, 20});
  rod.step(2000);
  EXPECT_TRUE(all_close(rod.get("value", 4), {27.25, 25.75, 24.25, 22.75}, 1e-10));
}

TEST(CInterface, AFlowGivesBackWhatItWasGivenAndGoesOnFromItsPopulations) {
  constexpr std::int64_t cells = std::int64_t{9} * 4 * 7;
  Handle first("flow", {9, 4, 7});
  Handle second("flow", {9, 4, 7});
  const std::vector<double> velocity = noise(3 * cells, 0.02);
  const std::vector<double> pressure = noise(cells, 0.001);
  first.step(1);
  first.put("pressure", pressure);
  first.put("velocity", velocity);
  EXPECT_TRUE(all_close(first.get("velocity", 3 * cells), velocity, 1e-15));
  EXPECT_TRUE(all_close(first.get("pressure", cells), pressure, 1e-15));
  first.step(3);
  const std::vector<double> populations = first.get("populations", 19 * cells);
  EXPECT_NEAR(std::reduce(populations.begin(), populations.end()),
              cells + 3 * std::reduce(pressure.begin(), pressure.end()), 1e-10);
  second.put("populations", populations);
  first.step(4);
  second.step(4);
  EXPECT_TRUE(
      all_close(second.get("velocity", 3 * cells), first.get("velocity", 3 * cells), 1e-14));
}

TEST(CInterface, ASlitBetweenSolidCellsHasPoiseuillesProfile) {
  std::vector<double> solid(16, 1);
  std::fill_n(solid.begin() + 2, 4, 0);
  Handle slit("flow", {1, 16});
  slit.set("solid", solid);
  slit.set("periodic", {1, 1});
  slit.set("viscosity", {0.5});
  slit.set("dt", {0.25});
  slit.set("acceleration", {0.001, 0});
  slit.step(1000);
  const std::vector<double> velocity = slit.get("velocity", 48);
  EXPECT_TRUE(all_close({velocity[3], velocity[6], velocity[9]}, {0, 0.00175, 0.00375}, 1e-9));
}

TEST(CInterface, DistancesComeInBandsAndInEitherPrecision) {
  constexpr std::int64_t count = 6000;
  constexpr std::int64_t pairs = count * (count - 1) / 2;
  std::vector<float> points(count);
  std::iota(points.begin(), points.end(), 0.0F);
  std::vector<float> distances(pairs);
  ASSERT_EQ(kernos_distances_float(points.data(), 1, count, distances.data(), pairs), KERNOS_OK);
  const float* next = distances.data();
  double error = 0;
  for (int i = 0; i < count; ++i) {
    for (int j = i + 1; j < count; ++j)
      error = std::max(error, std::abs(static_cast<double>(*next++) - (j - i)));
  }
  EXPECT_LT(error, 1e-3);
  double distance = 0;
  EXPECT_EQ(kernos_distances(std::array{1.0, 1.0, 4.0, 5.0}.data(), 2, 2, &distance, 1), KERNOS_OK);
  EXPECT_EQ(distance, 5);
  EXPECT_EQ(kernos_distances(nullptr, 3, 0, nullptr, 0), KERNOS_OK);
}

TEST(CInterface, BadInputIsACodeAndAMessageAndLosesNothing) {
  expect_refusal(Handle("heat", {4}).status, "'heat'");
  expect_refusal(Handle("flow", {4, 0}).status, "0 cells along y");
  expect_refusal(Handle("flow", {2, 2, 2, 2}).status, "dimensions");
  expect_refusal(Handle("diffusion", {9'000'000, 9'000'000, 9'000'000}).status, "memory");
  expect_refusal(kernos_step(nullptr, 1), "'solver' is null");
  expect_refusal(kernos_distances(nullptr, 3, 3, nullptr, 2), "3 distances");

  Handle ring("flow", {2, 2});
  ring.set("ymax.pressure", {1});
  ring.set("periodic", {0, 1});
  expect_refusal(ring.step(1), "ymax is periodic");

  Handle solver("diffusion", {2, 2});
  expect_refusal(solver.set("viscosity", {1}), "diffusivity");
  expect_refusal(solver.set("zmin.value", {1}), "to ymax");
  expect_refusal(solver.set("spacing", {}), "takes 2 numbers");
  expect_refusal(solver.set("xmin.value", {std::nan("")}), "not finite");
  expect_refusal(solver.step(1), "stable limit");
  solver.set("dt", {0.1});
  EXPECT_EQ(solver.put("value", {1, 2, 3, 4}), KERNOS_OK);
  EXPECT_STREQ(kernos_message(), "");
  expect_refusal(solver.set("dt", {0.2}), "before the first");
  expect_refusal(solver.put("value", {1, 2, 3}), "the array has 3");
  expect_refusal(solver.put("value", {9, 9, std::nan(""), 9}), "entry 2");
  expect_refusal(solver.put("velocity", {0}), "flux value");
  expect_refusal(solver.put("flux", std::vector<double>(12)), "only be read");
  expect_refusal(solver.step(-1), "0 or more");
  EXPECT_THAT(solver.get("value", 4), testing::ElementsAre(1, 2, 3, 4));
}

TEST(CInterface, ADivergedRunGivesNoNumbers) {
  Handle solver("diffusion", {2});
  solver.set("weights", {1e10, 0, 0});
  solver.put("value", {1, 1});
  solver.step(100);
  EXPECT_TRUE(std::isnan(solver.get("value", 2)[0]));
  EXPECT_EQ(solver.status, KERNOS_FAILED);
  EXPECT_THAT(kernos_message(), HasSubstr("diverged"));
}

}  // namespace
}  // namespace kernos
