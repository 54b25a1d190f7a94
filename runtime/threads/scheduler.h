/* Decides how small a task is still worth sharing among threads, by trying it.
 *
 * That cannot be known beforehand. It depends on how far apart the cores are, on what else they are
 * doing and on how good the behaviours' estimates are, and the first two change during a run. So
 * one of a few thresholds is in force, and now and then another is timed against it for a moment.
 * One that loses waits four times as long for its next trial. No result depends on any of this. */
#ifndef COVEY_RUNTIME_THREADS_SCHEDULER_H
#define COVEY_RUNTIME_THREADS_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

#define COVEY_SCHEDULER_LEVELS 4

/* Times are nanoseconds spent in ticks, so the host's own time between them does not count. */
typedef struct covey_scheduler_sample {
    uint64_t time, cost; /* taken, and estimated */
    uint64_t ticks;
    uint64_t
        bands[COVEY_SCHEDULER_LEVELS + 1]; /* the cost by how many of the levels would share it */
} covey_scheduler_sample;

typedef struct covey_scheduler_level {
    uint64_t threshold;
    uint64_t next_trial, pause;
} covey_scheduler_level;

typedef struct covey_scheduler {
    covey_scheduler_level levels[COVEY_SCHEDULER_LEVELS]; /* the keenest to share first */
    uint32_t holder, current;                             /* they differ during a trial */
    uint64_t clock, held_since;
    uint64_t warming; /* how much longer the time is not counted, after a change of level */
    covey_scheduler_sample stint, record; /* the current level's latest, and the holder's of late */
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
    scheduler->stint.bands[band] += cost;
    scheduler->stint.cost += cost;
}

void covey_scheduler_note_tick(covey_scheduler *scheduler, uint64_t nanoseconds);

#endif
