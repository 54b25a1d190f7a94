/* Which events fall on which ticks. It follows from the tick alone, so a world that is restored to
 * a snapshot needs no record of what has happened. */
#ifndef COVEY_SIM_SCENARIO_SCHEDULE_H
#define COVEY_SIM_SCENARIO_SCHEDULE_H

#include "sim/io/diagnostics.h"

#define COVEY_NEVER UINT64_MAX

typedef struct covey_event covey_event;

/* When each repeating event is next due, and above those a binary tree of the soonest: node 1 is
 * the root, and node `leaves + i` is event i's. It only spares going through them all each tick. */
typedef struct covey_due_tree {
    uint64_t from; /* the tick that it looks ahead from */
    size_t leaves; /* a power of two */
    uint64_t due[];
} covey_due_tree;

/* Asking moves its outlook, so one thread may ask at a time. */
typedef struct covey_schedule {
    const covey_event **once; /* by tick, and then in file order */
    const covey_event **repeating;
    size_t once_count, repeating_count;
    covey_due_tree *outlook; /* NULL if no event repeats */
} covey_schedule;

/* Of those `events` whose action has its bit in `actions`. */
bool covey_schedule_init(covey_reader *reader, covey_schedule *schedule, const covey_event *events,
                         size_t count, uint32_t actions);

/* The first tick after `tick` that has an event, or COVEY_NEVER. */
uint64_t covey_schedule_next(const covey_schedule *schedule, uint64_t tick);

/* What is left of one tick's events. */
typedef struct covey_event_cursor {
    const covey_schedule *schedule;
    uint64_t tick;
    size_t once, repeating;
} covey_event_cursor;

covey_event_cursor covey_event_cursor_at(const covey_schedule *schedule, uint64_t tick);
/* In file order, and then NULL. */
const covey_event *covey_event_cursor_next(covey_event_cursor *agenda);

#endif
