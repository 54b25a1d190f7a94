/* Keeps a sweep's score: which runs are still to do, and the rows of those that are done. Each row
 * goes into the logbook as it comes, and into the table once those before it are there. */
#ifndef COVEY_SIM_CLI_SWEEP_QUEUE_H
#define COVEY_SIM_CLI_SWEEP_QUEUE_H

#include <pthread.h>

#include "sim/cli/format/output_file.h"
#include "sim/cli/run/progress.h"
#include "sim/cli/sweep/workers.h"
#include "sim/cli/sweep/checkpoint.h"

/* Counts of the runs in this shard. */
typedef struct score {
    size_t runs, finished, failed;
    size_t reused; /* of the finished ones, those that were so already */
} score;

typedef struct board {
    const setup *setup;
    pthread_mutex_t lock; /* over all the rest, while there is a crew */
    row **rows;           /* by run */
    bool *has_failed;
    size_t next_to_deal, next_to_write;
    score score;
    bool has_other_runs; /* its logbook had runs that are not this sweep's */
    logbook logbook;
    output outputs[2]; /* the table, and perhaps the summary */
    size_t output_count;
    progress progress;
} board;

/* Opens the files, and takes up the rows that they hold from before. The keys of `inputs` are paths
 * that must not be overwritten. Close the board whatever the status; after a failure no file has
 * changed. */
exit_status board_open(board *board, const setup *setup, json_t *inputs);
/* Writes the rows that are still held back, and the summary. Returns `work`, unless that was done
 * and writing fails. */
exit_status board_close(board *board, exit_status work);

/* Takes up a shard's rows, and adds them to the board's own logbook. */
exit_status board_merge(board *board, const logbook *shard);

dealer board_dealer(board *board);
void board_start_progress(board *board);
/* Flushes the table and draws the progress. `partial` is how much of the runs in hand is done. */
void board_refresh(board *board, double partial);

static inline size_t score_left(score score)
{
    return score.runs - score.finished - score.failed;
}

#endif
