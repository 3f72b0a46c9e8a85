#include "kernos/cases/diffusion/problem.hpp"
#include "kernos/cases/diffusion/simulation.hpp"

int main(int argc, char** argv) {
  using namespace kernos;
  return run::run_app({.name = "kernos-diffusion",
                       .summary = "Diffusion and heat conduction in 1D to 3D",
                       .has_snapshots = true,
                       .declare_keys = run::with_keys(diffusion::make_simulation),
                       .deck_for_data = diffusion::deck_for_image},
                      argc, argv);
}
