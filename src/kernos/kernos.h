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

/* From a deck. `kind` is "lbm", "diffusion" or "pairs". The file may be one of data, as for the
 * apps. */
int kernos_open(kernos_solver** solver, const char* kind, const char* file);
int kernos_open_text(kernos_solver** solver, const char* kind, const char* toml);
/* From a bare grid. `kind` is "diffusion" or "flow". `cells` has an entry for each dimension. */
int kernos_create(kernos_solver** solver, const char* kind, int dimensions, const int64_t* cells);
int kernos_destroy(kernos_solver* solver);

/* These four come before any call below them, and copy what they are given.
 * A deck's key, which no values remove; or after kernos_create one of the short keys. */
int kernos_set(kernos_solver* solver, const char* key, const double* values, int64_t count);
/* A deck's key, with the value as --set takes it. */
int kernos_set_text(kernos_solver* solver, const char* key, const char* value);
/* An array in place of the file that a deck's key names. */
int kernos_set_array(kernos_solver* solver, const char* key, const double* values, int rank,
                     const int64_t* shape);
/* Without this, nothing is written. The modes are those of no flag, --force and --restart. */
enum { KERNOS_NEW = 0, KERNOS_FORCE = 1, KERNOS_RESTART = 2 };
int kernos_write_to(kernos_solver* solver, const char* folder, int mode);

/* Reads and checks the deck and its files, as each call below would. */
int kernos_check(kernos_solver* solver);

/* `count` is the array's number of entries, which must be the field's. */
int kernos_put(kernos_solver* solver, const char* field, const double* values, int64_t count);
int kernos_put_float(kernos_solver* solver, const char* field, const float* values, int64_t count);
int kernos_get(kernos_solver* solver, const char* field, double* values, int64_t count);
int kernos_get_float(kernos_solver* solver, const char* field, float* values, int64_t count);

/* `shape` has room for four extents. */
int kernos_shape(kernos_solver* solver, const char* field, int* rank, int64_t* shape);
/* Fails unless an array of that shape is laid out as the field is. Extents of 1 do not count. */
int kernos_check_shape(kernos_solver* solver, const char* field, int rank, const int64_t* shape);

int kernos_step(kernos_solver* solver, int64_t steps);
/* To the deck's end, or until it is asked to stop; the summary's "status" tells which. */
int kernos_run(kernos_solver* solver);

/* A path is such as "bodies.ball.cd". `count` is 1, or the number of entries of a list. True is 1,
 * and null is NaN. */
int kernos_summary(kernos_solver* solver, const char* path, double* values, int64_t count);
/* Text as it is, and any other entry in JSON; all of them for "". It lasts until the solver next
 * gives text. */
int kernos_summary_text(kernos_solver* solver, const char* path, const char** text);
/* One on each line. */
int kernos_warnings(kernos_solver* solver, const char** text);

/* A column of history.csv. `count` is the number of rows. */
int kernos_history_rows(kernos_solver* solver, int64_t* rows);
int kernos_history(kernos_solver* solver, const char* column, double* values, int64_t count);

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
