// An array in place of each kind of file.
#include <gmock/gmock.h>

#include "kernos/api/case.hpp"
#include "support.hpp"

namespace kernos {
namespace {

using test::all_close;
using test::input_error_of;
using testing::ElementsAre;
using testing::HasSubstr;

Case with_array(const std::string& solver, const std::string& text, const std::string& key,
                const HostArray& array, const RunOptions& options = {}) {
  return {solver, DeckSource::from_text(text).set(key, array), options};
}

Tree summary_at_end(Case made) {
  made.run();
  return made.summary();
}

const std::string one_body = R"(
  material.diffusivity = 1
  geometry = [{ name = "it", diffusivity = 4 }]
  diffusion.mode = "effective"
)";

TEST(ArraysForFiles, AnImageGivesTheDomainAndItsLayersAddUp) {
  const HostArray layers(std::vector<std::uint8_t>{0, 0, 0, 9, 0, 0, 0, 9}, {2, 4});
  const Tree summary = summary_at_end({"diffusion", DeckSource::from_text(one_body)
                                                        .set("geometry.it.shape", "image")
                                                        .set("geometry.it.file", layers)});
  EXPECT_NEAR(summary.at("effective.x.diffusivity").number(), 4 / 3.25, 1e-6);
  EXPECT_NEAR(summary.at("effective.y.diffusivity").number(), 7 / 4.0, 1e-6);
}

double filled_cells(const std::string& shape, const HostArray& array) {
  DeckSource deck = DeckSource::from_text(one_body);
  deck.set("domain.cells", {6, 5, 4})
      .set("diffusion.surfaces", "staircase")
      .set("geometry.it.shape", shape)
      .set("geometry.it.file", array);
  return 120 * Case("diffusion", deck).summary().at("volume_fractions.bodies.it").number();
}

TEST(ArraysForFiles, SpheresAndTrianglesMakeBodies) {
  // One cell with its six neighbours, and one alone.
  EXPECT_NEAR(
      filled_cells("spheres", {std::vector{1.5, 1.5, 1.5, 1.1, 4.5, 3.5, 2.5, 0.6}, {2, 4}}), 8,
      1e-12);
  // The corner x + y + z < 4 holds the centres of 10 cells.
  const std::vector<float> corner{0, 0, 0, 0, 4, 0, 4, 0, 0, 0, 0, 0, 4, 0, 0, 0, 0, 4,
                                  0, 0, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0, 4, 0, 0, 0, 4};
  EXPECT_NEAR(filled_cells("stl", {corner, {4, 3, 3}}), 10, 1e-12);
  EXPECT_THAT(input_error_of([&] {
                filled_cells("stl", {corner, {12, 3}});
              }),
              HasSubstr("(triangles, 3, 3)"));
  EXPECT_THAT(input_error_of([&] {
                filled_cells("spheres", {corner, {4, 9}});
              }),
              HasSubstr("(spheres, 3)"));
  EXPECT_THAT(input_error_of([] {
                filled_cells("spheres", {std::vector{1.0, std::nan(""), 1.0, 1.0}, {1, 4}});
              }),
              HasSubstr("row 0 holds nan"));
}

TEST(ArraysForFiles, GiveAPropertyAndAStartForEachCell) {
  const std::string rod = "domain.cells = [3]\n";
  const HostArray values(std::vector<std::int32_t>{1, 2, 4}, {3});
  const Tree summary = summary_at_end(with_array("diffusion", rod + "diffusion.mode = 'effective'",
                                                 "material.diffusivity_file", values));
  EXPECT_NEAR(summary.at("effective.x.diffusivity").number(), 3 / 1.75, 1e-6);
  EXPECT_THAT(with_array("diffusion", rod + "material.diffusivity = 1", "initial.file", values)
                  .read("value"),
              ElementsAre(1, 2, 4));
  EXPECT_THAT(input_error_of([&] {
                with_array("diffusion", rod + "material.diffusivity = 1", "initial.file",
                           {std::vector{1, 2}, {2}});
              }),
              HasSubstr("has the shape (2), but the domain needs (1, 1, 3)"));
}

TEST(ArraysForFiles, AVelocityCarriesAsItsFormulaDoes) {
  const std::string ring = R"deck(
    domain.cells = [8, 2]
    material.diffusivity = 0.01
    initial.value = "sin(x)"
    boundary = { xmin.type = "periodic", xmax.type = "periodic" })deck";
  std::vector<double> flow(32);
  for (int cell = 0; cell < 16; ++cell) flow[2 * cell] = cell < 8 ? 0.5 : 1.5;
  Case given = with_array("diffusion", ring, "advection.file", {flow, {2, 8, 2}});
  Case written("diffusion", DeckSource::from_text(ring).set("advection.velocity", {"y", 0}));
  given.step(9);
  written.step(9);
  EXPECT_TRUE(all_close(given.read("value"), written.read("value"), 1e-14));
}

TEST(ArraysForFiles, PointsGiveTheirResultsAsFieldsWithOrWithoutAFolder) {
  const std::string deck =
      "pairs.matrix = true\nneighbors.k = 1\nhistogram = { bins = 2, range = 7 }";
  const HostArray triangle(std::vector{0, 0, 3, 0, 0, 4}, {3, 2});
  const test::TemporaryFolder folder;
  Case kept_open = with_array("pairs", deck, "points.file", triangle);
  kept_open.run();
  for (const RunOptions& options : {RunOptions{}, RunOptions{folder / "out"}}) {
    Case pairs = with_array("pairs", deck, "points.file", triangle, options);
    EXPECT_THAT(input_error_of([&] { pairs.read("distances"); }), HasSubstr("run the case first"));
    pairs.step(3);
    EXPECT_EQ(pairs.summary().at("status").text(), "finished");
    EXPECT_THAT(pairs.read("distances"), ElementsAre(3, 4, 5));
    EXPECT_THAT(pairs.read("histogram/counts"), ElementsAre(1, 2));
    EXPECT_THAT(pairs.read("neighbors/indices"), ElementsAre(1, 0, 0));
    EXPECT_THAT(pairs.shape("neighbors/indices"), ElementsAre(3, 1));
    std::array<float, 3> single{};
    pairs.read("distances", single.data());
    EXPECT_THAT(single, ElementsAre(3, 4, 5));
    EXPECT_THAT(input_error_of([&] { pairs.read("neighbors/indices", single.data()); }),
                HasSubstr("would round"));
    EXPECT_THAT(input_error_of([&] { pairs.read("rdf"); }), HasSubstr("histogram/edges"));
  }
  EXPECT_THAT(kept_open.read("distances"), ElementsAre(3, 4, 5));
}

}  // namespace
}  // namespace kernos
