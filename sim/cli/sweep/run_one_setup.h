/* What every run of a sweep is opened from. The scenario is read once, so it may be edited while
 * the sweep goes on. */
#ifndef COVEY_SIM_CLI_SWEEP_RUN_ONE_SETUP_H
#define COVEY_SIM_CLI_SWEEP_RUN_ONE_SETUP_H

#include "sim/cli/args.h"
#include "sim/cli/sweep/run_one_contents.h"
#include "sim/cli/sweep/plan.h"

/* Starts as zeros but for the request. Threads share it, once it is filled in. */
typedef struct setup {
    const request *request;
    contents scenario;
    uint64_t program; /* a hash of the plugins' files */
    plan plan;
} setup;

exit_status setup_read_scenario(setup *setup);
exit_status setup_read_plugins(setup *setup);
void setup_release(setup *setup);

/* Opens the world of a run's combination, with the run's seed or else the scenario's. The
 * fingerprint is never 0, and covers all that decides its results but the seed. */
covey_status setup_open(const setup *setup, size_t run, bool is_seeded, uint32_t threads,
                        covey_world **world, uint64_t *fingerprint, covey_error *error);

/* Prints on standard error the `covey run` that repeats a run. */
void setup_print_command(const setup *setup, size_t run);

#endif
