#include "kernos/cases/lbm/simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  return run::run_app({.name = "kernos-lbm",
                       .summary = "Lattice Boltzmann flow in 2D and 3D",
                       .has_snapshots = true,
                       .has_half_precision = true,
                       .declare_keys = run::with_keys(lbm::make_simulation)},
                      argc, argv);
}
