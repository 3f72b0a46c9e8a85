#include "simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  const auto declare_keys = [](deck::Schema& schema) -> run::Builder {
    return [keys = diffusion::Keys{schema}](deck::Deck& deck, const run::Context& context) {
      return diffusion::make_simulation(deck, diffusion::read_problem(deck, keys, context));
    };
  };
  return run::run_app(
      {"kernos-diffusion", "Diffusion and heat conduction in 1D to 3D", true, declare_keys}, argc,
      argv);
}
