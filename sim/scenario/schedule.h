/* Finds the events that are due at each tick. The answer depends on the tick alone, so a world that
 * is restored from a snapshot needs no record of which events have happened. */
#ifndef COVEY_SIM_SCENARIO_SCHEDULE_H
#define COVEY_SIM_SCENARIO_SCHEDULE_H

#include "sim/io/reader.h"

#define COVEY_NEVER UINT64_MAX

typedef struct covey_event covey_event;

/* A cache that saves going through every repeating event at each tick. It is a binary tree in an
 * array, with its root at 1. Node `leaves + i` holds the tick at which event i is next due, and
 * each inner node holds the earlier of its children's ticks. */
typedef struct covey_due_tree {
    uint64_t from; /* the tick from which `due` was computed */
    size_t leaves; /* a power of two */
    uint64_t due[];
} covey_due_tree;

/* A query updates the schedule's cache, so only one thread may use a schedule at a time. */
typedef struct covey_schedule {
    const covey_event **once; /* by tick, and then in file order */
    const covey_event **repeating;
    size_t once_count, repeating_count;
    covey_due_tree *tree; /* NULL if no event repeats */
} covey_schedule;

/* Makes a schedule of those `events` whose action has its bit set in `actions`. */
bool covey_schedule_init(covey_reader *reader, covey_schedule *schedule, const covey_event *events,
                         size_t count, uint32_t actions);

/* Returns the first tick after `tick` that has an event, or COVEY_NEVER. */
uint64_t covey_schedule_next(const covey_schedule *schedule, uint64_t tick);

/* Goes through the events of one tick. */
typedef struct covey_event_cursor {
    const covey_schedule *schedule;
    uint64_t tick;
    size_t once, repeating;
} covey_event_cursor;

covey_event_cursor covey_event_cursor_at(const covey_schedule *schedule, uint64_t tick);
/* Returns the events in the file's order, and then NULL. */
const covey_event *covey_event_cursor_next(covey_event_cursor *cursor);

#endif
