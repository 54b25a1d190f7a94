/* `covey sweep --merge`: one table from the shards' logbooks. */
#ifndef COVEY_SIM_CLI_SWEEP_MERGE_H
#define COVEY_SIM_CLI_SWEEP_MERGE_H

#include "sim/cli/sweep/queue.h"

/* Checks that the request's files are shards of one sweep, and makes the whole of it the setup's
 * plan. Adds their paths to the keys of `inputs`. */
exit_status plan_merge(setup *setup, json_t *inputs);

/* Puts their rows on the board, and says which shards have runs missing. */
exit_status merge_shards(run_queue *run_queue);

#endif
