/* Threads that each take a run, do it and hand in its row, until there are none left. */
#ifndef COVEY_SIM_CLI_SWEEP_WORKERS_H
#define COVEY_SIM_CLI_SWEEP_WORKERS_H

#include "sim/cli/sweep/run_one.h"

/* Where runs come from, and their results go. Several threads call it at once. */
typedef struct run_source {
    void *self;
    bool (*take)(void *self, size_t *run);
    /* It takes over the row. With NULL for that, `failure` says why. */
    void (*give)(void *self, size_t run, row *row, const char *failure);
} run_source;

typedef struct workers workers;

/* Starts up to `hands` threads, whose worlds have `threads` each. NULL, with a complaint, if it
 * cannot start any. */
workers *workers_new(const setup *setup, run_source run_source, size_t worker_count,
                     uint32_t threads);
/* Whether all have finished, after waiting at most that long. */
bool workers_wait(workers *workers, double seconds);
/* How much of the runs in hand is done, in runs. */
double workers_progress(const workers *workers);
/* Waits for them to finish, and frees it. NULL is allowed. */
void workers_destroy(workers *workers);

#endif
