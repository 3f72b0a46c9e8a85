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

struct DeckText {
  explicit DeckText(const char* text) : toml(text) {}
  const char* toml;
};

class Handle {
 public:
  Handle(const char* kind, const std::vector<std::int64_t>& cells)
      : status(kernos_create(&solver_, kind, static_cast<int>(cells.size()), cells.data())) {}
  Handle(const char* kind, const DeckText& deck)
      : status(kernos_open_text(&solver_, kind, deck.toml)) {}
  ~Handle() { kernos_destroy(solver_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  kernos_solver* operator*() const { return solver_; }

  std::string summary_text(const char* path) {
    const char* text = "";
    status = kernos_summary_text(solver_, path, &text);
    return text;
  }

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

TEST(CInterface, NothingFlowsThroughSolidRock) {
  Handle rock("flow", {4, 3});
  rock.set("solid", std::vector<double>(12, 1));
  rock.set("acceleration", {0.001, 0});
  ASSERT_EQ(rock.step(5), KERNOS_OK) << kernos_message();
  EXPECT_EQ(rock.get("velocity", 36), std::vector<double>(36));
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

TEST(CInterface, ShortKeysGiveTheBitsOfTheDeckThatTheyStandFor) {
  // Below tau = 0.6, where the magic parameter's default falls.
  Handle keys("flow", {9, 7});
  keys.set("viscosity", {0.01});
  keys.set("xmin.velocity", {0.02, 0});
  keys.set("xmax.pressure", {3});
  keys.set("ymax.slip", {});
  keys.set("solid", std::vector<double>(63));
  Handle deck("lbm", DeckText(R"(
    domain.cells = [9, 7]
    fluid.viscosity = 0.01
    lbm.tau = 0.53
    [boundary]
    xmin = { type = "velocity", velocity = [0.02, 0] }
    xmax = { type = "pressure", pressure = 3 }
    ymax.type = "slip")"));
  ASSERT_EQ(keys.step(20) + deck.step(20), KERNOS_OK) << kernos_message();
  EXPECT_EQ(keys.get("velocity", 189), deck.get("velocity", 189));
}

TEST(CInterface, WeightsGoWithAGivenFlux) {
  Handle rod("diffusion", {2});
  rod.set("weights", {0.5, 0.25, 0.25});
  rod.set("xmin.flux", {4});
  rod.step(2);
  EXPECT_THAT(rod.get("value", 2), testing::ElementsAre(7, 1));
}

TEST(CInterface, ADeckTakesChangesAndGivesItsSummaryAndHistory) {
  Handle slab("diffusion", DeckText("domain.cells = [2, 2]\ndiffusion.mode = 'effective'"));
  expect_refusal(slab.set("domain.spacin", {2}), "did you mean 'domain.spacing'");
  expect_refusal(kernos_check(*slab), "material.diffusivity is missing");
  const std::array<double, 6> layers{1, 1, 1, 3, 3, 3};
  const std::array<std::int64_t, 2> shape{3, 2};
  EXPECT_EQ(kernos_set_array(*slab, "material.diffusivity_file", layers.data(), 2, shape.data()),
            KERNOS_OK);
  EXPECT_EQ(slab.set("domain.cells", {3, 2}), KERNOS_OK);
  EXPECT_EQ(slab.set("time.steps", {5}), KERNOS_OK);
  EXPECT_EQ(kernos_set_text(*slab, "precision", "single"), KERNOS_OK);
  ASSERT_EQ(kernos_run(*slab), KERNOS_OK) << kernos_message();

  std::vector<double> values(2);
  EXPECT_EQ(kernos_summary(*slab, "effective.x.mean_flux", values.data(), 2), KERNOS_OK);
  EXPECT_TRUE(all_close(values, {2, 0}, 1e-6));
  EXPECT_EQ(kernos_history(*slab, "diffusivity", values.data(), 2), KERNOS_OK);
  EXPECT_TRUE(all_close(values, {2, 1.5}, 1e-6));
  EXPECT_EQ(slab.summary_text("precision"), "single");
  EXPECT_EQ(slab.summary_text("effective.y.percolates"), "true");
  EXPECT_THAT(slab.summary_text(""), testing::StartsWith(R"({"status":"finished")"));
  const char* warnings = nullptr;
  kernos_warnings(*slab, &warnings);
  EXPECT_THAT(warnings, HasSubstr("ignores [time]"));
  int rank = 0;
  std::array<std::int64_t, 4> extents{};
  kernos_shape(*slab, "flux", &rank, extents.data());
  EXPECT_EQ(rank, 4);
  EXPECT_THAT(extents, testing::ElementsAre(3, 3, 2, 1));

  expect_refusal(kernos_summary(*slab, "effective.z", values.data(), 1), "there is x, y");
  expect_refusal(kernos_summary(*slab, "effective.x.mean_flux", values.data(), 1), "has 2 entries");
  expect_refusal(kernos_history(*slab, "cd", values.data(), 2), "tortuosity");
  expect_refusal(slab.set("domain.spacing", {2}), "before the first");
}

TEST(CInterface, AFileRunsIntoAFolderOnlyOnceUnlessForced) {
  const test::TemporaryFolder folder;
  const auto run = [&](const std::filesystem::path& file, int mode) {
    kernos_solver* solver = nullptr;
    int status = kernos_open(&solver, "pairs", file.c_str());
    if (status == KERNOS_OK)
      status = kernos_write_to(solver, (folder / "out").c_str(), mode) + kernos_run(solver);
    const std::string message = kernos_message();
    kernos_destroy(solver);
    return status == KERNOS_OK ? "ran" : message;
  };
  EXPECT_THAT(run(folder / "none.toml", KERNOS_NEW), HasSubstr("none.toml"));
  const auto deck = folder.write("a.toml", "points.random = 9");
  EXPECT_EQ(run(deck, KERNOS_NEW), "ran");
  EXPECT_TRUE(std::filesystem::exists(folder / "out" / "summary.json"));
  EXPECT_THAT(run(deck, KERNOS_NEW), HasSubstr("holds the results"));
  EXPECT_EQ(run(deck, KERNOS_FORCE), "ran");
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
