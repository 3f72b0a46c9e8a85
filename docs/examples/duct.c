/* Runs the deck that it is given, inputs/duct.toml, at two viscosities. The permeability that the
 * summary holds is the same for both, and known exactly. */
#include <kernos/kernos.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == KERNOS_OK) return;
  fprintf(stderr, "error: %s\n", kernos_message());
  exit(status);
}

int main(int argc, char** argv) {
  const double viscosities[] = {1e-6, 4e-6};
  const double exact = 0.03514425 * 32e-5 * 32e-5;
  for (int k = 0; k < 2; ++k) {
    kernos_solver* solver = NULL;
    double permeability = 0;
    check(kernos_open(&solver, "lbm", argc > 1 ? argv[1] : "duct.toml"));
    check(kernos_set(solver, "fluid.viscosity", &viscosities[k], 1));
    check(kernos_run(solver));
    check(kernos_summary(solver, "permeability", &permeability, 1));
    check(kernos_destroy(solver));
    printf("viscosity %g: permeability %.4g; exactly %.4g\n", viscosities[k], permeability, exact);
    if (!(fabs(permeability / exact - 1) < 2e-3)) return 1;
  }
  return 0;
}
