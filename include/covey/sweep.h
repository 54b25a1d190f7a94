/* For programs that run a scenario many times over: a table of cases, and a way to tell whether two
 * runs belong together. */
#ifndef COVEY_SWEEP_H
#define COVEY_SWEEP_H

#include <covey/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct covey_world;

/* How many processors this process may use. */
COVEY_API uint32_t covey_available_processors(void);

/* The scenario's `seed`. */
COVEY_API uint64_t covey_world_seed(const struct covey_world *world);

/* A hash of all else that the world was made from: its scenario with the overrides and defaults
 * filled in, and the contents of the files that it names. Comments, layout and where the files lie
 * make no difference. Two versions of covey give a scenario the same fingerprint only if they give
 * it the same results. */
COVEY_API covey_status covey_world_fingerprint(const struct covey_world *world,
                                               uint64_t *fingerprint, covey_error *error);

/* ---- Cases ---- */

typedef struct covey_cases covey_cases;

/* A column whose heading begins like this is a label, and not a key of the scenario. */
#define COVEY_LABEL_PREFIX "x-"

/* Reads a table, from standard input if the path is "-", whose headings are dotted keys and whose
 * rows are cases. It may be saved in any of the ways that a start file may. A wrong table is
 * COVEY_ERROR_INPUT. `allocator` may be NULL. */
COVEY_API covey_status covey_cases_read(covey_cases **cases, const char *path,
                                        const covey_allocator *allocator, covey_error *error);
/* Likewise the table that `covey sweep` writes. Whatever the file's order, the columns are the
 * keys, `seed`, `hash`, `ticks` and the metrics, and from `ticks` on each cell is a number or
 * empty. Rows without a hash, and added columns of text, are left out. */
COVEY_API covey_status covey_results_read(covey_cases **results, const char *path,
                                          const covey_allocator *allocator, covey_error *error);
/* NULL is allowed. */
COVEY_API void covey_cases_close(covey_cases *cases);

COVEY_API size_t covey_cases_count(const covey_cases *cases);

/* Each column's heading, counted from 0; NULL after the last. */
COVEY_API const char *covey_cases_key(const covey_cases *cases, size_t column);

/* A cell as the value of an override, so with a decimal point whatever the file had. NULL if it is
 * empty, or there is none. */
COVEY_API const char *covey_cases_value(const covey_cases *cases, size_t row, size_t column);

#ifdef __cplusplus
}
#endif
#endif
