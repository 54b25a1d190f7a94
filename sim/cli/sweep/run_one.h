/* One run of a sweep. */
#ifndef COVEY_SIM_CLI_SWEEP_RUN_ONE_H
#define COVEY_SIM_CLI_SWEEP_RUN_ONE_H

#include <stdatomic.h>

#include "sim/cli/sweep/plan_row.h"
#include "sim/cli/sweep/run_one_setup.h"

/* NULL if it fails, or is interrupted, which leaves the error's status COVEY_OK. Meanwhile `*share`
 * rises from 0 to 1. */
row *trial_run(const setup *setup, size_t run, uint32_t threads, _Atomic float *share,
               covey_error *error);

#endif
