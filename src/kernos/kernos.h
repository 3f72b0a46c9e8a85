/* The C interface. docs/library.md lists the keys and the fields.
 * Arrays are column-major: a field's component varies fastest, then x, y and z. */
#ifndef KERNOS_H
#define KERNOS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What each function returns. */
enum { KERNOS_OK = 0, KERNOS_FAILED = 1, KERNOS_BAD_INPUT = 2 };

/* Why this thread's last call failed; empty if it did not. */
const char* kernos_message(void);

/* The release and the backend. */
const char* kernos_version(void);

typedef struct kernos_solver kernos_solver;

/* `kind` is "diffusion" or "flow". `cells` has an entry for each dimension. */
int kernos_create(kernos_solver** solver, const char* kind, int dimensions, const int64_t* cells);
int kernos_destroy(kernos_solver* solver);

/* Only before the solver's first put, step or get. */
int kernos_set(kernos_solver* solver, const char* key, const double* values, int64_t count);

/* `count` is the array's number of entries, which must be the field's. */
int kernos_put(kernos_solver* solver, const char* field, const double* values, int64_t count);
int kernos_put_float(kernos_solver* solver, const char* field, const float* values, int64_t count);
int kernos_get(kernos_solver* solver, const char* field, double* values, int64_t count);
int kernos_get_float(kernos_solver* solver, const char* field, float* values, int64_t count);

/* Fails unless an array of that shape is laid out as the field is. Extents of 1 do not count. */
int kernos_check_shape(kernos_solver* solver, const char* field, int rank, const int64_t* shape);

int kernos_step(kernos_solver* solver, int64_t steps);

/* Each point's coordinates lie together. `distances` has room for `pairs`, which must be
 * count (count - 1) / 2; they come in the order (0, 1), (0, 2) ... (1, 2) ... */
int kernos_distances(const double* points, int dimensions, int64_t count, double* distances,
                     int64_t pairs);
int kernos_distances_float(const float* points, int dimensions, int64_t count, float* distances,
                           int64_t pairs);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
