// The main program that the apps share.
#pragma once

#include "kernos/cases/simulation.hpp"
#include "kernos/deck/deck.hpp"

namespace kernos::run {

struct Context {
  Precision precision;
  io::Path folder;        // of the results
  const Json* saved;      // what Simulation::save gave, when a run goes on
  bool continues_folder;  // the checkpoint is one of this folder's
};

// Reads an app's keys. The deck outlives the simulation.
using Builder = std::function<std::unique_ptr<Simulation>(deck::Deck&, const Context&)>;

struct App {
  std::string name;
  std::string summary;
  bool has_snapshots;
  bool has_half_precision = false;
  std::function<Builder(deck::Schema&)> declare_keys;
  // The deck that a data file stands for, when one is given in its place.
  std::function<std::optional<std::string>(const io::Path&)> deck_for_data{};
};

// For App::declare_keys: `Keys` declares them as it is built, and `make` reads them.
template <class Keys>
auto with_keys(std::unique_ptr<Simulation> (*make)(deck::Deck&, const Keys&, const Context&)) {
  return [make](deck::Schema& schema) -> Builder {
    return [make, keys = Keys{schema}](deck::Deck& deck, const Context& context) {
      return make(deck, keys, context);
    };
  };
}

// Returns the exit status: 0 finished, 1 failed, 2 bad input, 3 stopped with a checkpoint.
int run_app(const App& app, int argc, const char* const* argv) noexcept;

// Refuses the key that sets the job's size, unless `needed` bytes fit.
void require_memory(const deck::Deck& deck, const std::string& key, double needed,
                    double available);

}  // namespace kernos::run
