/* One run of a sweep. */
#ifndef COVEY_SIM_CLI_SWEEP_RUN_ONE_H
#define COVEY_SIM_CLI_SWEEP_RUN_ONE_H

#include <stdatomic.h>

#include "sim/cli/sweep/setup.h"

/* Does a run and returns its row. `*progress` rises from 0 to 1 as it goes. Returns NULL if the run
 * fails or is interrupted. After an interrupt, the error's status is COVEY_OK. */
row *run_one(const setup *setup, size_t run, uint32_t threads, _Atomic float *progress,
             covey_error *error);

#endif
