/* Runs one invented scenario in every way that should make no difference, in the working folder. */
#ifndef COVEY_TESTS_STRESS_TRIAL_H
#define COVEY_TESTS_STRESS_TRIAL_H

#include "tests/stress/run_record.h"

#define TRIAL_TRACE "trace.mcap"

/* `plain` becomes the run on one thread with the scalar kernel, which the others are held to. False
 * leaves in `error` which way differed, and where. */
bool stand_trial(const invention *scenario, course *plain, covey_error *error);

#endif
