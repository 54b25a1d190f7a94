/* `covey sweep --merge`, which makes one table from the checkpoints of several shards. */
#ifndef COVEY_SIM_CLI_SWEEP_MERGE_H
#define COVEY_SIM_CLI_SWEEP_MERGE_H

#include "sim/cli/sweep/queue.h"

/* Checks that the files on the command line are shards of one sweep, and makes that whole sweep the
 * setup's plan. It adds their paths as keys of the object `inputs`. */
exit_status plan_merge(setup *setup, json_t *inputs);

/* Puts the shards' rows in the queue, and reports which shards have runs missing. */
exit_status merge_shards(run_queue *queue);

#endif
