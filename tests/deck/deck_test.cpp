#include "kernos/deck/deck.hpp"

#include <gmock/gmock.h>

#include "support.hpp"

namespace kernos::deck {
namespace {

using testing::HasSubstr;

class Decks : public testing::Test {
 protected:
  Deck load(const std::string& text, const std::vector<std::string>& overrides = {}) const {
    DeckSource source{"cases/a.toml", text};
    for (const std::string& assignment : overrides) source.set(assignment);
    return {schema_, source};
  }
  std::string error_of(const std::string& text,
                       const std::vector<std::string>& overrides = {}) const {
    return test::input_error_of([&] { load(text, overrides); });
  }

  Schema schema_;
  Key<double> viscosity_ = schema_.number({"fluid.viscosity", "how thick", "", Range::positive});
  Key<std::int64_t> steps_ = schema_.integer({"time.steps", "how long", "100"});
  Key<std::string> file_ = schema_.path({"points.file", "where"});
  Key<std::string> type_ =
      schema_.text({"boundary.*.type", "what", "\"wall\"", Range::any, {"wall", "periodic"}});
  Key<std::string> name_ = schema_.text({"probe.*.name", "who"});
  Key<std::vector<double>> at_ = schema_.numbers({"probe.*.at", "where"});
};

TEST_F(Decks, GiveValuesAndDefaults) {
  Deck deck = load("fluid.viscosity = 2\npoints.file = 'p.csv'\n[[probe]]\nat = [1, 2.5]");
  EXPECT_EQ(deck.get(viscosity_), 2);
  EXPECT_EQ(deck.get(steps_), 100);
  EXPECT_EQ(deck.get(type_["ymax"]), "wall");
  EXPECT_EQ(deck.get(file_), "cases/p.csv");
  EXPECT_EQ(deck.get(at_[0]), (std::vector{1.0, 2.5}));
  EXPECT_EQ(deck.find(name_[0]), std::nullopt);
  EXPECT_THAT(deck.resolved(), HasSubstr("steps = 100"));
}

TEST_F(Decks, TakeOverrides) {
  Deck deck = load("fluid.viscosity = 1\nprobe = [{name = 'a', at = [0]}, {name = 'b', at = [0]}]",
                   {"time.steps=1e6", "boundary.xmin.type=periodic", "probe.b.at=[3]",
                    "probe.0=", "fluid.viscosity=", "points.file = my 1.csv"});
  EXPECT_EQ(deck.get(steps_), 1000000);
  EXPECT_EQ(deck.get(type_["xmin"]), "periodic");
  EXPECT_EQ(deck.entry_count("probe"), 1U);
  EXPECT_EQ(deck.get(at_[0]), std::vector{3.0});
  EXPECT_EQ(deck.find(viscosity_), std::nullopt);
  EXPECT_EQ(deck.get(file_), "my 1.csv");
}

TEST_F(Decks, SuggestTheNearestKey) {
  EXPECT_EQ(error_of("\n[fluid]\nviscocity = 1"),
            "cases/a.toml:3: unknown key 'fluid.viscocity'; did you mean 'fluid.viscosity'?");
  EXPECT_THAT(error_of("viscosity = 1"), HasSubstr("did you mean 'fluid.viscosity'"));
  EXPECT_THAT(error_of("[[probes]]"), HasSubstr("did you mean 'probe'"));
  EXPECT_THAT(error_of("boundary.x_max.type = 'wall'"), HasSubstr("did you mean 'boundary.xmax'"));
  EXPECT_THAT(error_of("", {"time.step=1"}), HasSubstr("--set: unknown key 'time.step'; did you"));
}

TEST_F(Decks, NameWhatIsWrongWithAValue) {
  EXPECT_EQ(error_of("fluid.viscosity = -1"),
            "cases/a.toml:1: fluid.viscosity must be above 0, not -1");
  EXPECT_THAT(error_of("fluid.viscosity = '1'"), HasSubstr("without quotes"));
  EXPECT_THAT(error_of("fluid.viscosity = nan"), HasSubstr("finite"));
  EXPECT_THAT(error_of("time.steps = 1.5"), HasSubstr("whole number"));
  EXPECT_THAT(error_of("boundary.xmin.type = 'Wall'"), HasSubstr("did you mean \"wall\""));
  EXPECT_THAT(error_of("[probe]\nat = [1]"), HasSubstr("write [[probe]]"));
  EXPECT_THAT(error_of("\n\nfluid = = 1"), HasSubstr("a.toml:3: this is not valid TOML"));
  EXPECT_THAT(error_of("", {"fluid.viscosity=true"}), HasSubstr("--set: fluid.viscosity must be"));
  EXPECT_THAT(error_of("", {"probe.c.at=[1]"}), HasSubstr("no probe 'c'"));
}

TEST_F(Decks, RefuseMissingAndUnreadKeys) {
  Deck deck = load("\n[fluid]\n[time]\nsteps = 3");
  EXPECT_THAT(test::input_error_of([&] { deck.get(viscosity_); }),
              HasSubstr("a.toml:2: fluid.viscosity is missing"));
  EXPECT_THAT(test::input_error_of([&] { deck.refuse_unread_keys(); }),
              HasSubstr("a.toml:4: time.steps = 3 has no effect"));
}

TEST_F(Decks, CompareWithAResolvedDeck) {
  const std::string text = "fluid.viscosity = 0.1234567890123456789\nprobe = [{at = [1e-300, 2]}]";
  const std::string stored = load(text).resolved();
  EXPECT_EQ(
      load(text, {"time.steps=5", "probe.0.at=[1e-300,2.0]"}).difference_from(stored, {"time"}),
      std::nullopt);
  EXPECT_THAT(load(text, {"fluid.viscosity=2"}).difference_from(stored, {}).value_or(""),
              HasSubstr("fluid.viscosity = 2, but it was 0.12345"));
}

}  // namespace
}  // namespace kernos::deck
