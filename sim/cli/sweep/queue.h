/* Keeps a sweep's score: which runs are still to do, and the rows of those that are done. Each row
 * goes into the logbook as it comes, and into the table once those before it are there. */
#ifndef COVEY_SIM_CLI_SWEEP_QUEUE_H
#define COVEY_SIM_CLI_SWEEP_QUEUE_H

#include "runtime/base/os.h"
#include "sim/cli/common/output_file.h"
#include "sim/cli/common/progress.h"
#include "sim/cli/sweep/checkpoint.h"
#include "sim/cli/sweep/workers.h"

/* Counts of the runs in this shard. */
typedef struct run_counts {
    size_t runs, finished, failed;
    size_t reused; /* of the finished ones, those that were so already */
} run_counts;

typedef struct run_queue {
    const setup *setup;
    covey_mutex lock; /* over all the rest, while there is a crew */
    row **rows;       /* by run */
    bool *has_failed;
    size_t next_to_start, next_to_write;
    run_counts run_counts;
    bool has_other_runs; /* its logbook had runs that are not this sweep's */
    checkpoint checkpoint;
    output outputs[2]; /* the table, and perhaps the summary */
    size_t output_count;
    progress progress;
} run_queue;

/* Opens the files, and takes up the rows that they hold from before. The keys of `inputs` are paths
 * that must not be overwritten. Close the board whatever the status; after a failure no file has
 * changed. */
exit_status run_queue_open(run_queue *run_queue, const setup *setup, json_t *inputs);
/* Writes the rows that are still held back, and the summary. Returns `work`, unless that was done
 * and writing fails. */
exit_status run_queue_close(run_queue *run_queue, exit_status work);

/* Takes up a shard's rows, and adds them to the board's own logbook. */
exit_status run_queue_merge(run_queue *run_queue, const checkpoint *shard);

run_source run_queue_source(run_queue *run_queue);
void run_queue_start_progress(run_queue *run_queue);
/* Flushes the table and draws the progress. `partial` is how much of the runs in hand is done. */
void run_queue_refresh(run_queue *run_queue, double partial);

static inline size_t runs_left(run_counts run_counts)
{
    return run_counts.runs - run_counts.finished - run_counts.failed;
}

#endif
