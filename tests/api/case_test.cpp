#include "kernos/api/case.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "support.hpp"

namespace kernos {
namespace {

using test::all_close;
using test::input_error_of;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string channel_deck = R"deck(
  domain.cells = [24, 9]
  fluid.viscosity = 0.05
  lbm.tau = 0.65
  boundary.xmin = { type = "velocity", velocity = ["0.02 * sin(t / 9)", 0] }
  boundary.xmax.type = "pressure"
  geometry = [{ name = "post", shape = "sphere", center = [8, 4.2], radius = 2 }]
  average = { start = 3, every = 2 }
  time.steps = 25
  output = { report_every = 10, pictures = false }
)deck";

Tree channel_tree() {
  Tree deck;
  deck["domain.cells"] = {24, 9};
  deck["fluid.viscosity"] = 0.05;
  deck["lbm.tau"] = 0.65;
  deck["boundary.xmin.type"] = "velocity";
  deck["boundary.xmin.velocity"] = {"0.02 * sin(t / 9)", 0};
  deck["boundary.xmax.type"] = "pressure";
  deck["geometry.0.name"] = "post";
  deck["geometry.0.shape"] = "sphere";
  deck["geometry.0.center"] = HostArray(std::vector{8.0, 4.2}, {2});
  deck["geometry.0.radius"] = 2;
  deck["average.start"] = 3;
  deck["average.every"] = 2;
  deck["time.steps"] = 25;
  deck["output.report_every"] = 10;
  return deck;
}

Case finished(const std::string& solver, const DeckSource& deck, const RunOptions& options = {}) {
  Case made(solver, deck, options);
  EXPECT_TRUE(made.run());
  return made;
}

void expect_same_flow(Case got, Case& wanted) {
  EXPECT_EQ(got.read("velocity"), wanted.read("velocity"));
  EXPECT_EQ(got.read("mean_pressure"), wanted.read("mean_pressure"));
  EXPECT_EQ(got.summary().at("bodies").json(), wanted.summary().at("bodies").json());
  EXPECT_EQ(got.history().at("post.fx"), wanted.history().at("post.fx"));
}

TEST(Cases, AreTheSameFromAFileTextOrATree) {
  const test::TemporaryFolder folder;
  Case from_file = finished("lbm", DeckSource::from_file(folder.write("a.toml", channel_deck)));
  EXPECT_THAT(from_file.history().at("step"), ElementsAre(0, 10, 20, 25));
  EXPECT_THAT(from_file.shape("velocity"), ElementsAre(1, 9, 24, 3));
  EXPECT_GT(from_file.summary().at("bodies.post.force.0").number(), 0);
  expect_same_flow(finished("lbm", DeckSource::from_text(channel_deck)), from_file);
  expect_same_flow(finished("lbm", DeckSource::from_tree(channel_tree())), from_file);
  Tree other = channel_tree();
  other["geometry.0.radius"] = 3;
  other["lbm.magic"] = 0.1;
  expect_same_flow(
      finished("lbm",
               DeckSource::from_tree(other).set("geometry.post.radius", 2).set("lbm.magic=")),
      from_file);
}

TEST(Cases, StepInAnyPortionsAndPastTheEnd) {
  Case whole = finished("lbm", DeckSource::from_text(channel_deck));
  Case parts("lbm", DeckSource::from_text(channel_deck));
  EXPECT_THAT(parts.check(), Contains(HasSubstr("25 steps")));
  for (const int steps : {0, 7, 3, 0, 1}) parts.step(steps);
  EXPECT_EQ(parts.summary().at("status").text(), "running");
  EXPECT_EQ(parts.summary().at("steps").number(), 11);
  EXPECT_EQ(parts.summary().at("average_samples").number(), 5);
  parts.run();
  EXPECT_EQ(parts.summary().at("status").text(), "finished");
  expect_same_flow(std::move(parts), whole);
  whole.step(5);
  EXPECT_THAT(whole.history().at("step"), ElementsAre(0, 10, 20, 25, 30));
}

TEST(Cases, TouchNoFileUnlessGivenAFolderAndThenGoOnFromIt) {
  const test::TemporaryFolder folder;
  DeckSource deck = DeckSource::from_file(folder.write("a.toml", channel_deck));
  deck.set("output.dir", (folder / "unasked").string()).set("output.checkpoint_every", 4);
  testing::internal::CaptureStdout();
  Case in_memory = finished("lbm", deck);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_FALSE(std::filesystem::exists(folder / "unasked"));

  Case("lbm", deck, {folder / "out"}).step(13);
  EXPECT_THAT(input_error_of([&] { Case("lbm", deck, {folder / "out"}); }),
              HasSubstr("holds the results"));
  expect_same_flow(finished("lbm", deck, {.folder = folder / "out", .restart = ""}), in_memory);
  EXPECT_TRUE(std::filesystem::exists(folder / "out" / "fields_00000025.h5"));
}

TEST(Cases, StopAtTheWallTimeAndGoOnWhenRunAgain) {
  Case whole = finished("lbm", DeckSource::from_text(channel_deck));
  Case hurried("lbm", DeckSource::from_text(channel_deck).set("output.wall_time", 1e-9));
  EXPECT_FALSE(hurried.run());
  EXPECT_EQ(hurried.summary().at("status").text(), "stopped");
  EXPECT_THAT(hurried.warnings(), Contains(HasSubstr("wall_time")));
  for (int calls = 0; calls < 25 && !hurried.run();) ++calls;
  expect_same_flow(std::move(hurried), whole);
}

TEST(Cases, StopWhenTheWatcherSaysSoAndThenGiveTheSameBits) {
  const DeckSource deck = DeckSource::from_text(channel_deck);
  Case unbroken("lbm", deck);
  unbroken.run();
  std::int64_t limit = 2;
  Case watched("lbm", deck, {.watcher = [&](const Progress& now) { return now.done < limit; }});
  watched.step(20);
  EXPECT_THAT(watched.summary().at("steps").number(),
              testing::AllOf(testing::Ge(2), testing::Lt(20)));
  EXPECT_FALSE(watched.run());
  limit = 99;
  EXPECT_TRUE(watched.run());
  EXPECT_EQ(watched.read("velocity"), unbroken.read("velocity"));
  EXPECT_EQ(watched.warnings(), unbroken.warnings());
}

TEST(Cases, GoOnFromASteadySolveThatTheWatcherHasCutShort) {
  bool goes_on = false;
  const auto watcher = [&](const Progress& now) { return goes_on || now.iteration < 2; };
  Case plate("diffusion", DeckSource::from_text(R"deck(
    domain = { cells = [40, 40], spacing = 1 }
    material.diffusivity = 1
    boundary = { xmin = { type = "value", value = 0 }, xmax = { type = "value", value = 40 } }
    diffusion.mode = "steady")deck"),
             {.watcher = watcher});
  EXPECT_FALSE(plate.run());
  EXPECT_EQ(plate.summary().at("steps").number(), 0);
  goes_on = true;
  EXPECT_TRUE(plate.run());
  EXPECT_NEAR(plate.read("value")[7], 7.5, 1e-6);
}

TEST(Cases, TakeAFieldAndNeedNoEndToStep) {
  constexpr int cells = 16;
  const double wave = std::numbers::pi / cells;
  std::vector<float> cosine;
  std::vector<double> wanted;
  for (int k = 0; k < cells; ++k) {
    cosine.push_back(static_cast<float>(std::cos(wave * (k + 0.5))));
    wanted.push_back(std::cos(wave * (k + 0.5)) * std::pow(1 - 0.5 * (1 - std::cos(wave)), 40));
  }
  Case rod("diffusion",
           DeckSource::from_text("domain.cells = [16]\nmaterial.diffusivity = 1\ntime.dt = 0.25"));
  EXPECT_EQ(rod.summary().at("max").number(), 0);
  rod.write("value", cosine.data());
  rod.step(40);
  EXPECT_TRUE(all_close(rod.read("value"), wanted, 1e-7));
  EXPECT_THAT(rod.history().at("max"), ElementsAre(cosine[0]));
  EXPECT_THAT(input_error_of([&] { rod.run(); }), HasSubstr("time.steps is missing"));
}

TEST(Cases, KeepAHeldBodyAtItsValueWhenAFieldIsWritten) {
  for (const char* method : {"explicit", "implicit"}) {
    DeckSource deck = DeckSource::from_text(R"(
      domain.cells = [4]
      material.diffusivity = 1
      geometry = [{ shape = "box", min = [0], max = [1], value = 7 }])");
    Case rod("diffusion", deck.set("diffusion.method", method));
    rod.step(2);
    rod.write("value", std::vector<double>(4, -1).data());
    EXPECT_THAT(rod.read("value"), ElementsAre(7, -1, -1, -1));
    EXPECT_THAT(rod.read("label"), ElementsAre(1, 0, 0, 0));
    rod.step(1000);
    EXPECT_TRUE(all_close(rod.read("value"), {7, 7, 7, 7}, 1e-6));
  }
}

TEST(Cases, GiveNoNumbersOnceASolveHasFailedOrTheRunHasDiverged) {
  Case unsolved("diffusion", DeckSource::from_text(R"deck(
    domain.cells = [40, 40]
    material.diffusivity = 1
    boundary.xmin = { type = "value", value = "sin(y)" }
    diffusion = { mode = "steady", max_iterations = 1 })deck"));
  EXPECT_THAT(input_error_of([&] { unsolved.step(2); }), HasSubstr("only 1 solve left"));
  EXPECT_THROW(unsolved.run(), std::runtime_error);
  EXPECT_THROW(unsolved.read("value"), std::runtime_error);
  EXPECT_THROW(unsolved.summary(), std::runtime_error);

  Case growing("diffusion",
               DeckSource::from_text(
                   "domain.cells = [2]\ninitial.value = 1\ndiffusion.weights.center = 1e10"));
  EXPECT_THROW(growing.step(500), std::runtime_error);
  EXPECT_EQ(growing.summary().at("status").text(), "diverged");
  EXPECT_THROW(growing.read("value"), std::runtime_error);
}

TEST(Cases, NameWhatIsWrongWithATree) {
  const auto error_with = [](const std::string& key, const Tree& value) {
    Tree deck = channel_tree();
    deck[key] = value;
    return input_error_of([&] { Case("lbm", DeckSource::from_tree(deck)).check(); });
  };
  EXPECT_EQ(error_with("fluid.viscocity", 1),
            "deck: unknown key 'fluid.viscocity'; did you mean 'fluid.viscosity'?");
  EXPECT_THAT(error_with("fluid.viscosity", std::nan("")), HasSubstr("finite"));
  EXPECT_THAT(error_with("fluid.viscosity", Tree()), HasSubstr("fluid.viscosity is missing"));
  EXPECT_THAT(error_with("lbm.collision", 3), HasSubstr("must be text"));
  EXPECT_THAT(error_with("lbm.collision", HostArray(std::vector{1}, {1})),
              HasSubstr("takes no array"));
  EXPECT_THAT(error_with("geometry.0.name", "two\nlines, \"quoted\" \\ '''"), "no error");
  EXPECT_THAT(input_error_of([] { Case("heat", DeckSource::from_text("")); }),
              HasSubstr("'pairs'"));
}

}  // namespace
}  // namespace kernos
