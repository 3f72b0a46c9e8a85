#include "simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  return run::run_app({.name = "kernos-pairs",
                       .summary = "Distances between all pairs of points",
                       .has_snapshots = false,
                       .declare_keys = run::with_keys(pairs::make_simulation)},
                      argc, argv);
}
