// The kinds of case, one for each solver.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace kernos::deck {
class Deck;
class Schema;
}  // namespace kernos::deck

namespace kernos::cases {

class Simulation;
struct Context;

// Reads a solver's keys. The deck outlives the simulation.
using Builder = std::function<std::unique_ptr<Simulation>(deck::Deck&, const Context&)>;

struct Kind {
  std::string name;  // of its app
  std::string summary;
  bool has_snapshots;
  bool has_half_precision = false;
  std::function<Builder(deck::Schema&)> declare_keys;
  // The deck that a data file stands for, when one is given in its place.
  std::function<std::optional<std::string>(const std::filesystem::path&)> deck_for_data{};
};

Kind lbm_kind();
Kind diffusion_kind();
Kind pairs_kind();

// For Kind::declare_keys: `Keys` declares them as it is built, and `Made` reads them as it is.
template <class Keys, class Made>
Builder declare(deck::Schema& schema) {
  return [keys = Keys{schema}](deck::Deck& deck, const Context& context) {
    return std::make_unique<Made>(deck, keys, context);
  };
}

}  // namespace kernos::cases
