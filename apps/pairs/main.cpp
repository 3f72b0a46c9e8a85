#include "simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  const auto declare_keys = [](deck::Schema& schema) -> run::Builder {
    return [keys = pairs::Keys{schema}](deck::Deck& deck, const run::Context& context) {
      return pairs::make_simulation(deck, keys, context);
    };
  };
  return run::run_app(
      {"kernos-pairs", "Distances between all pairs of points", false, declare_keys}, argc, argv);
}
