/* Tools for a *sweep*, which runs a scenario many times with different values and seeds: a reader
 * for tables of cases, and a way to tell whether two runs come from the same scenario. */
#ifndef COVEY_SWEEP_H
#define COVEY_SWEEP_H

#include <covey/base.h>

#ifdef __cplusplus
extern "C" {
#endif

struct covey_world;

/* Returns how many processors this process may use. */
COVEY_API uint32_t covey_available_processors(void);

/* Returns the scenario's `seed`. */
COVEY_API uint64_t covey_world_seed(const struct covey_world *world);

/* A world's *fingerprint* is a hash of everything that it was made from except the seed. It covers
 * the scenario with its overrides and defaults filled in, and the contents of the files that it
 * names. Comments, formatting and the files' locations make no difference. Two versions of covey
 * give a scenario the same fingerprint only if they give it the same results. */
COVEY_API covey_status covey_world_fingerprint(const struct covey_world *world,
                                               uint64_t *fingerprint, covey_error *error);

/* ---- Cases ---- */

/* A table in which each heading is a dotted key of a scenario, and each row is a *case*: one set of
 * values for those keys. */
typedef struct covey_cases covey_cases;

/* A column whose heading begins like this is a label, and not a key of the scenario. */
#define COVEY_LABEL_PREFIX "x-"

/* Reads a table of cases, from standard input if the path is "-". It may be in any CSV dialect or
 * encoding that a scenario's start file may be in. A wrong table gives COVEY_ERROR_INPUT.
 * `allocator` may be NULL. */
COVEY_API covey_status covey_cases_read(covey_cases **cases, const char *path,
                                        const covey_allocator *allocator, covey_error *error);
/* Like covey_cases_read, for the table of results that `covey sweep` writes. Whatever their order
 * in the file, the columns are given as the keys, `seed`, `hash`, `ticks` and then the metrics.
 * From `ticks` on, each cell is a number or is empty. Rows without a hash, and any columns of text
 * that have been added, are left out. */
COVEY_API covey_status covey_results_read(covey_cases **results, const char *path,
                                          const covey_allocator *allocator, covey_error *error);
/* Frees a table. NULL is allowed. */
COVEY_API void covey_cases_close(covey_cases *cases);

/* Returns the number of rows. */
COVEY_API size_t covey_cases_count(const covey_cases *cases);

/* Returns the heading of a column, counted from 0, or NULL after the last. */
COVEY_API const char *covey_cases_key(const covey_cases *cases, size_t column);

/* Returns a cell in the form that an override needs, so a number has a decimal point even if the
 * file had a comma. Returns NULL if the cell is empty or does not exist. */
COVEY_API const char *covey_cases_value(const covey_cases *cases, size_t row, size_t column);

#ifdef __cplusplus
}
#endif
#endif
