/* One run of a sweep. */
#ifndef COVEY_SIM_COMMAND_SWEEP_TRIAL_H
#define COVEY_SIM_COMMAND_SWEEP_TRIAL_H

#include <stdatomic.h>

#include "sim/command/sweep/row.h"
#include "sim/command/sweep/setup.h"

/* NULL if it fails, or is interrupted, which leaves the error's status COVEY_OK. Meanwhile `*share`
 * rises from 0 to 1. */
row *trial_run(const setup *setup, size_t run, uint32_t threads, _Atomic float *share,
               covey_error *error);

#endif
