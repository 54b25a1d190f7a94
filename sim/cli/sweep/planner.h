/* Makes a sweep's plan from its command line. */
#ifndef COVEY_SIM_CLI_SWEEP_PLANNER_H
#define COVEY_SIM_CLI_SWEEP_PLANNER_H

#include "sim/cli/sweep/setup.h"

/* Fills in the setup's plan, and tries each combination on the scenario. It adds the path of each
 * file that the sweep reads as a key of the object `inputs`.
 *
 * A combination that the scenario refuses is reported, but keeps its place in the plan. A key that
 * the scenario refuses with every value is bad input, and ends the sweep. */
exit_status plan_sweep(setup *setup, json_t *inputs, size_t threads);

#endif
