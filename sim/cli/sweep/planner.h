/* Makes a sweep's plan from its command line, and tries every combination on the scenario. */
#ifndef COVEY_SIM_CLI_SWEEP_PLANNER_H
#define COVEY_SIM_CLI_SWEEP_PLANNER_H

#include "sim/cli/sweep/run_one.h"

/* Fills in the setup's plan, and adds the path of each file that the sweep reads to the keys of
 * `inputs`. A combination that the scenario refuses is reported, and keeps its place. But a key
 * that it refuses with every value is bad input. */
exit_status plan_sweep(setup *setup, json_t *inputs, size_t threads);

#endif
