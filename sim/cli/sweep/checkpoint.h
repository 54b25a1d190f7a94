/* A sweep's *checkpoint* is the file TABLE.runs. It holds what the table was made from, so that a
 * sweep can resume and shards can be merged. Messages to the user call it the sweep's record.
 *
 * It is a text file that is only ever appended to. The first line names the format. Each other line
 * is either a plan as JSON, of which the last one counts, or a row as hexadecimal words. Each of
 * those lines ends in a CRC-32, and one that was cut short or damaged is skipped. */
#ifndef COVEY_SIM_CLI_SWEEP_CHECKPOINT_H
#define COVEY_SIM_CLI_SWEEP_CHECKPOINT_H

#include "sim/cli/common/process.h"
#include "sim/cli/sweep/plan.h"

#define CHECKPOINT_SUFFIX ".runs"

/* Starts as zeros. Writing to a checkpoint that was never opened does nothing. */
typedef struct checkpoint {
    char *path;
    int descriptor;
    bool is_open, is_new;
    int failure; /* the errno of the first write that failed */
    plan plan;   /* the last plan in the file; zeros if there is none */
    row **rows;  /* the file's rows, sorted by fingerprint and seed, without repeats */
    size_t row_count, row_capacity;
} checkpoint;

/* Reads a table's checkpoint. The path may also be that of the checkpoint itself. */
exit_status checkpoint_read(checkpoint *checkpoint, const char *table);
/* Like checkpoint_read, but it makes the file if need be, and locks it against other processes
 * until it is closed. */
exit_status checkpoint_open(checkpoint *checkpoint, const char *table);
/* Reports any write that failed. A new file is removed unless checkpoint_begin was called. */
exit_status checkpoint_close(checkpoint *checkpoint);

/* Returns the index of a run in `rows`, or `row_count` if it is not there. */
size_t checkpoint_find(const checkpoint *checkpoint, uint64_t fingerprint, uint64_t seed);

/* Forgets what was read, so that checkpoint_begin will empty the file. */
void checkpoint_forget(checkpoint *checkpoint);
/* Renames the file to TABLE.1.runs, or to the next such name that is free, and opens a new one. */
void checkpoint_rotate(checkpoint *checkpoint, const char *table);
/* Prepares the file for the rows of a plan, and writes the plan unless it is already the last plan
 * in the file. */
void checkpoint_begin(checkpoint *checkpoint, const plan *plan);
void checkpoint_add(checkpoint *checkpoint, const plan *plan, const row *row);

#endif
