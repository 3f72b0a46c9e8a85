// A deck as a tree of values, with an array in place of an image. Straight pores have a tortuosity
// of 1.
#include <cstdio>
#include <kernos/kernos.hpp>

int main() try {
  constexpr int side = 12;
  std::vector<std::uint8_t> pores(std::size_t{side} * side * side);
  for (std::size_t k = 0; k < pores.size(); ++k) pores[k] = k / side % 3 == 0 ? 1 : 0;

  kernos::Tree deck;
  deck["diffusion.mode"] = "effective";
  deck["diffusion.axes"] = {"x"};
  deck["material.diffusivity"] = 0;
  deck["geometry.0.shape"] = "image";
  deck["geometry.0.file"] = kernos::HostArray(std::move(pores), {side, side, side});
  deck["geometry.0.diffusivity"] = 1;
  kernos::Case sample("diffusion", kernos::DeckSource::from_tree(deck));
  sample.run();

  const double tortuosity = sample.summary().at("effective.x.tortuosity").number();
  const kernos::FieldView<double> value = kernos::view_of(sample, "value");  // on the device
  std::printf("the tortuosity of %zu cells is %.6f\n", value.size(), tortuosity);
  return std::abs(tortuosity - 1) < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
