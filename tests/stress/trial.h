/* Runs one random scenario, in the working folder, in every way that should make no difference. */
#ifndef COVEY_TESTS_STRESS_TRIAL_H
#define COVEY_TESTS_STRESS_TRIAL_H

#include "tests/stress/run_record.h"

#define TRIAL_TRACE "trace.mcap"

/* Records in `plain` a run on one thread with the scalar kernel, and compares the other runs with
 * it. If one differs, this returns false, and `error` says which and where. */
bool run_trial(const random_scenario *scenario, run_record *plain, covey_error *error);

#endif
