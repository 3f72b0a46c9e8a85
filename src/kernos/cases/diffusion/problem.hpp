// Turns a deck into a diffusion problem.
#pragma once

#include "kernos/cases/diffusion/keys.hpp"
#include "kernos/cases/simulation.hpp"
#include "kernos/diffusion/settings.hpp"

namespace kernos::diffusion {

// To be tried out once the end of the run is known.
struct GivenFormula {
  std::string path;
  Formula formula;
  std::optional<int> face;
  int label = 0;          // of the cells where it is tried, if not on a face
  Region region{};        // around those cells
  bool is_level = false;  // a value that the field is drawn to, and no rate
};

struct Problem : cases::Scene {
  Settings settings;
  bool is_thermal = false;  // the deck speaks of conductivities
  std::vector<GivenFormula> formulas;
  std::int64_t steps = 0;
  std::optional<double> stable_limit;  // of explicit steps
  std::string step_follows;            // the key for which the chosen step was shortened, if any
  bool wants_flux = false;
  std::optional<cases::Pictures> pictures;
  std::vector<std::string> warnings;
};

Problem read_problem(deck::Deck& deck, const Keys& keys, const cases::Context& context);

// The deck that an image stands for, when it is given in place of one.
std::optional<std::string> deck_for_image(const io::Path& file);

}  // namespace kernos::diffusion
