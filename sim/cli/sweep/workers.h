/* Threads that each take a run, do it and hand in its row, until there are none left. */
#ifndef COVEY_SIM_CLI_SWEEP_WORKERS_H
#define COVEY_SIM_CLI_SWEEP_WORKERS_H

#include "sim/cli/sweep/run_one.h"

/* Where runs come from, and their results go. Several threads call it at once. */
typedef struct dealer {
    void *self;
    bool (*take)(void *self, size_t *run);
    /* It takes over the row. With NULL for that, `failure` says why. */
    void (*give)(void *self, size_t run, row *row, const char *failure);
} dealer;

typedef struct crew crew;

/* Starts up to `hands` threads, whose worlds have `threads` each. NULL, with a complaint, if it
 * cannot start any. */
crew *crew_start(const setup *setup, dealer dealer, size_t hands, uint32_t threads);
/* Whether all have finished, after waiting at most that long. */
bool crew_wait(crew *crew, double seconds);
/* How much of the runs in hand is done, in runs. */
double crew_progress(const crew *crew);
/* Waits for them to finish, and frees it. NULL is allowed. */
void crew_end(crew *crew);

#endif
