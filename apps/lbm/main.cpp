#include "simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  const auto declare_keys = [](deck::Schema& schema) -> run::Builder {
    return [keys = lbm::Keys{schema}](deck::Deck& deck, const run::Context& context) {
      return lbm::make_simulation(deck, lbm::read_problem(deck, keys, context.precision));
    };
  };
  return run::run_app({"kernos-lbm", "Lattice Boltzmann flow in 2D and 3D", true, declare_keys},
                      argc, argv);
}
