/* Decides which tasks are worth sharing among threads, and runs them.
 *
 * A task is shared if its estimated cost reaches a threshold. The best threshold cannot be known in
 * advance. It depends on how far apart the cores are, on what else they are doing and on how good
 * the behaviours' estimates are, and the first two change during a run. So the scheduler has a few
 * levels of threshold. It uses the best so far, and now and then times another against it in a
 * short trial. A level that loses waits four times as long for its next trial. No result depends on
 * any of this. */
#ifndef COVEY_RUNTIME_THREADS_SCHEDULER_H
#define COVEY_RUNTIME_THREADS_SCHEDULER_H

#include <covey/runtime.h>

#include "runtime/threads/thread_pool.h"

/* ---- Choosing the threshold ---- */

#define COVEY_SCHEDULER_LEVELS 4

/* Measurements over a few ticks. All the scheduler's times are nanoseconds spent in ticks, so the
 * host's own time between ticks does not count. */
typedef struct covey_scheduler_sample {
    uint64_t time, cost; /* measured, and estimated */
    uint64_t ticks;
    /* bands[n] is the total cost of the tasks that exactly n of the levels would share. */
    uint64_t bands[COVEY_SCHEDULER_LEVELS + 1];
} covey_scheduler_sample;

typedef struct covey_scheduler_level {
    uint64_t threshold;
    uint64_t next_trial, pause; /* when it may next be tried, and its wait if it loses */
} covey_scheduler_level;

typedef struct covey_scheduler {
    covey_scheduler_level levels[COVEY_SCHEDULER_LEVELS]; /* the lowest threshold first */
    uint32_t best, current; /* indexes of levels, which differ during a trial */
    uint64_t clock, best_since;
    uint64_t warm_up;                /* time that is still to be ignored, after a change of level */
    covey_scheduler_sample sample;   /* being taken now, of the current level */
    covey_scheduler_sample baseline; /* the sum of the best level's recent samples */
} covey_scheduler;

void covey_scheduler_init(covey_scheduler *scheduler, uint32_t shards);

static inline uint64_t covey_scheduler_threshold(const covey_scheduler *scheduler)
{
    return scheduler->levels[scheduler->current].threshold;
}

/* Counts a task that could be shared, whether or not it is. */
static inline void covey_scheduler_note_task(covey_scheduler *scheduler, uint64_t cost)
{
    uint32_t band = 0;
    while (band < COVEY_SCHEDULER_LEVELS && cost >= scheduler->levels[band].threshold)
        band++;
    scheduler->sample.bands[band] += cost;
    scheduler->sample.cost += cost;
}

void covey_scheduler_note_tick(covey_scheduler *scheduler, uint64_t nanoseconds);

/* ---- Running tasks ---- */

/* Returns how many threads work on a shared task. Unless the host has set `share_above`, that is no
 * more than the number of processors. */
uint32_t covey_active_threads(const covey_runtime *runtime);
/* Tests whether work of that many nanoseconds is worth sharing among threads. */
bool covey_worth_sharing(const covey_runtime *runtime, uint64_t cost);
/* Runs a task once for each of a set of shards, on the active threads. */
void covey_share_task(const covey_runtime *runtime, uint64_t shards, covey_task *task,
                      void *argument);
/* Does the same within a tick, but shares the task only if its estimated cost makes that
 * worthwhile. The task's argument is the runtime. */
void covey_run_task(covey_runtime *runtime, uint64_t shards, uint64_t cost, covey_task *task);
void covey_note_tick_time(covey_runtime *runtime, uint64_t nanoseconds);

#endif
