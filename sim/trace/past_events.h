/* The events that had taken place when a run was resumed. A branch may list those again, but any
 * other event that begins by that tick would never happen, and is refused. */
#ifndef COVEY_SIM_TRACE_PAST_EVENTS_H
#define COVEY_SIM_TRACE_PAST_EVENTS_H

#include "sim/scenario/scenario.h"

typedef struct covey_past_events {
    uint64_t tick;
    uint64_t *digests; /* sorted, and held by the store */
    size_t count;
} covey_past_events;

/* Those of the recorded world, at its present tick. */
covey_status covey_past_events_list(covey_past_events *past, covey_world *recorded,
                                    covey_read_arena *store, covey_error *error);

/* COVEY_ERROR_INPUT if the branch has an event that begins in the past and is not among them. */
covey_status covey_past_events_check(const covey_past_events *past, covey_world *branch,
                                     covey_error *error);

#endif
