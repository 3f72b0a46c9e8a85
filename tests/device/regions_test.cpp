// The regions that a Kokkos profiling tool sees.
#include <gmock/gmock.h>

#include "kernos/api/case.hpp"
#include "kernos/device/kokkos.hpp"
#include "support.hpp"

namespace kernos {
namespace {

std::vector<std::string> opened_regions;
int region_depth = 0;

TEST(ProfileRegions, NameEachPhaseAndTheStartIsMeasuredOnce) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_push_region_callback([](const char* name) {
    opened_regions.emplace_back(name);
    ++region_depth;
  });
  tools::set_pop_region_callback([] { --region_depth; });
  const test::TemporaryFolder folder;
  const auto deck = DeckSource::from_text(R"(
    domain.cells = [4]
    material.diffusivity = 1
    time.steps = 1
    output = { checkpoint_every = 1, pictures = false })");
  Case("diffusion", deck, {folder / "out"}).run();
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  // Kokkos has regions of its own.
  std::erase_if(opened_regions,
                [](const std::string& name) { return !name.starts_with("kernos::"); });
  EXPECT_THAT(opened_regions, testing::ElementsAre("kernos::read", "kernos::plan", "kernos::set_up",
                                                   "kernos::report", "kernos::steps",
                                                   "kernos::report", "kernos::snapshot",
                                                   "kernos::checkpoint", "kernos::final_output"));
  EXPECT_EQ(region_depth, 0);
}

}  // namespace
}  // namespace kernos
