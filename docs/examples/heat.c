/* A cosine fades in a closed box of 1024 x 1024 cells, at a rate that is known exactly. */
#include <kernos/kernos.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 1024, cells = side * side };

static void check(int status) {
  if (status == KERNOS_OK) return;
  fprintf(stderr, "error: %s\n", kernos_message());
  exit(status);
}

int main(void) {
  static double start[cells];
  static double end[cells];
  const double wave_number = 64 * acos(-1.0) / side;
  const double diffusivity = 0.2;
  for (int k = 0; k < cells; ++k) start[k] = cos(wave_number * (k % side + 0.5));

  kernos_solver* solver = NULL;
  check(kernos_create(&solver, "diffusion", 2, (int64_t[]){side, side}));
  check(kernos_set(solver, "diffusivity", &diffusivity, 1));
  check(kernos_put(solver, "value", start, cells));
  for (int call = 0; call < 10; ++call) check(kernos_step(solver, 10)); /* stays on the device */
  check(kernos_get(solver, "value", end, cells));
  check(kernos_destroy(solver));

  const double factor = pow(1 - 2 * diffusivity * (1 - cos(wave_number)), 100);
  double error = 0;
  for (int k = 0; k < cells; ++k) error = fmax(error, fabs(end[k] - factor * start[k]));
  printf("Kernos %s: the cosine fell to %.6f, with an error of %.1e\n", kernos_version(), factor,
         error);
  return error < 1e-12 ? 0 : 1;
}
