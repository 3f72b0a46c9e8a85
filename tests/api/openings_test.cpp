// The apps' tests go further. This one also runs under the sanitizers.
#include "kernos/api/case.hpp"
#include "support.hpp"

namespace kernos {
namespace {

// A duct of 6 x 6 with open ends, which a sheet parts into two of 3 x 6.
constexpr const char* parted_duct = R"(
  domain = { margin = 1, spacing = 0.5 }
  fluid.viscosity = "0.1 + 0 * shear_rate"
  reference.velocity = 0.01
  lbm.tau = 0.9
  geometry = [{ name = "wall", shape = "mesh", file = "duct.obj", invert = true },
              { name = "vane", shape = "mesh", file = "vane.obj", sheet = true }]
  opening = [{ name = "in", near = [0, 3, 3], type = "pressure", pressure = 1e-3 },
             { name = "out", near = [12, 3, 3], type = "windkessel", resistance = [0, 0], compliance = 1 }]
  average = { start = 0, reynolds_stress = true }
  time.end = 40
)";

TEST(Openings, DriveTheFlowOfTwoDuctsInBothLayouts) {
  const test::TemporaryFolder folder;
  folder.write("duct.obj",
               "v 0 0 0\nv 0 6 0\nv 0 6 6\nv 0 0 6\nv 12 0 0\nv 12 6 0\nv 12 6 6\nv 12 0 6\n"
               "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
  folder.write("vane.obj", "v -1 3 -1\nv 13 3 -1\nv 13 3 7\nv -1 3 7\nf 1 2 3 4\n");
  for (const char* layout : {"dense", "sparse"}) {
    Case flow(
        "lbm",
        DeckSource::from_file(folder.write("deck.toml", parted_duct)).set("lbm.layout", layout));
    flow.run();
    // The series for a rectangle of 1 x 2 has the factor 0.05717.
    const double wanted = 2 * 18 * 0.05717 * 9 * 1e-3 / 12 / 0.1;
    EXPECT_NEAR(flow.summary().at("openings.in.flow_rate").number(), wanted, 0.05 * wanted);
    EXPECT_NEAR(flow.summary().at("bodies.vane.area").number(), 144, 1e-6);
  }
}

}  // namespace
}  // namespace kernos
