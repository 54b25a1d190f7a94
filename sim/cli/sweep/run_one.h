/* One run of a sweep. */
#ifndef COVEY_SIM_CLI_SWEEP_RUN_ONE_H
#define COVEY_SIM_CLI_SWEEP_RUN_ONE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "sim/cli/common/args.h"
#include "sim/cli/sweep/plan.h"

/* A whole file in memory. */

/* Starts as zeros. Free `data` with covey_release and no allocator. */
typedef struct contents {
    char *data;
    size_t size, capacity;
} contents;

/* Appends what is left to read, stopping once there is more than `most`. False leaves errno set. */
bool contents_read(contents *contents, int descriptor, size_t most);
/* The same from a path, or from standard input for "-". */
bool contents_read_path(contents *contents, const char *path, size_t most);

/* What every run of a sweep is opened from. The scenario is read once, so it may be edited while
 * the sweep goes on. */

/* Starts as zeros but for the request. Threads share it, once it is filled in. */
typedef struct setup {
    const args *args;
    contents scenario;
    uint64_t program; /* a hash of the plugins' files */
    plan plan;
} setup;

exit_status setup_read_scenario(setup *setup);
exit_status setup_read_plugins(setup *setup);
void setup_clear(setup *setup);

/* Opens the world of a run's combination, with the run's seed or else the scenario's. The
 * fingerprint is never 0, and covers all that decides its results but the seed. */
covey_status setup_open(const setup *setup, size_t run, bool is_seeded, uint32_t threads,
                        covey_world **world, uint64_t *fingerprint, covey_error *error);

/* Prints on standard error the `covey run` that repeats a run. */
void setup_print_command(const setup *setup, size_t run);

/* NULL if it fails, or is interrupted, which leaves the error's status COVEY_OK. Meanwhile `*share`
 * rises from 0 to 1. */
row *run_one(const setup *setup, size_t run, uint32_t threads, _Atomic float *share,
             covey_error *error);

#endif
