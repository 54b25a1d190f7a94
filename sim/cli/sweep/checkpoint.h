/* FILE.runs: what the table in FILE was made from, so that a sweep can resume and shards can merge.
 *
 * It is text that is only ever added to. The first line names the format. Each other line is a plan
 * as JSON, of which the last holds, or a row as hexadecimal words. Each ends in a CRC-32, and a
 * line that was cut short or damaged is passed over. */
#ifndef COVEY_SIM_CLI_SWEEP_CHECKPOINT_H
#define COVEY_SIM_CLI_SWEEP_CHECKPOINT_H

#include "sim/cli/common/process.h"
#include "sim/cli/sweep/plan.h"

#define CHECKPOINT_SUFFIX ".runs"

/* Starts as zeros, with which writing does nothing. */
typedef struct checkpoint {
    char *path;
    int descriptor;
    bool is_open, is_new;
    int failure; /* the errno of the first write that failed */
    plan plan;   /* zeros if it has none */
    row **rows;  /* those that it had, in order of fingerprint and seed, and none twice */
    size_t row_count, row_capacity;
} checkpoint;

/* Reads a table's logbook, or the logbook itself if that is what the path names. */
exit_status checkpoint_read(checkpoint *checkpoint, const char *table);
/* The same, but it makes one if need be, and keeps it from other processes until it is closed. */
exit_status checkpoint_open(checkpoint *checkpoint, const char *table);
/* Says so if anything was lost. One that was made and never begun is removed. */
exit_status checkpoint_close(checkpoint *checkpoint);

/* Where it has that run among its rows; `row_count` if it does not. */
size_t checkpoint_find(const checkpoint *checkpoint, uint64_t fingerprint, uint64_t seed);

/* Forgets what was read, so that beginning empties the file. */
void checkpoint_forget(checkpoint *checkpoint);
/* Renames the file to TABLE.1.runs, or the next such name that is free, and claims a new one. */
void checkpoint_rotate(checkpoint *checkpoint, const char *table);
/* Gets ready for the rows of a plan. */
void checkpoint_begin(checkpoint *checkpoint, const plan *plan);
void checkpoint_add(checkpoint *checkpoint, const plan *plan, const row *row);

#endif
