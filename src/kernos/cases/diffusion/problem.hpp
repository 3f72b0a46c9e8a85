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
  MediumPaths paths;
  bool is_thermal = false;  // the deck speaks of conductivities
  std::vector<GivenFormula> formulas;
  std::int64_t steps = 0;
  std::optional<double> stable_limit;  // of explicit steps
  std::string step_follows;            // the key for which the chosen step was shortened, if any
  bool wants_flux = false;
  std::optional<cases::Pictures> pictures;
  std::vector<std::string> warnings;
  bool is_curved = false;
  std::map<int, Formula> powers;                      // by label
  std::vector<std::array<std::string, 3>> law_paths;  // by label, in the order of BrokenLaw::Kind
  std::vector<int> probe_labels;
  std::vector<std::string> opening_names;
  bool tracks_bodies = false;  // in the history too

  std::string name_of(int label) const {
    return label == 0 ? "background" : bodies.names[label - 1];
  }
};

Problem read_problem(deck::Deck& deck, const Keys& keys, const cases::Context& context);

// The deck that an image stands for, when it is given in place of one.
std::optional<std::string> deck_for_image(const io::Path& file);

}  // namespace kernos::diffusion
