#include "kernos/cases/pairs/simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  return run::run_app(
      {.name = "kernos-pairs",
       .summary = "Distances between points: statistics, matrices, g(r) and neighbours",
       .has_snapshots = false,
       .declare_keys = run::with_keys(pairs::make_simulation),
       .deck_for_data = pairs::deck_for_points},
      argc, argv);
}
