/* The events that had begun by the tick from which a run is resumed. The resumed run, or branch,
 * may list those again. Any other event that begins by that tick would never happen, and is
 * refused. */
#ifndef COVEY_SIM_TRACE_PAST_EVENTS_H
#define COVEY_SIM_TRACE_PAST_EVENTS_H

#include "sim/scenario/scenario.h"

typedef struct covey_past_events {
    uint64_t tick;
    uint64_t *digests; /* sorted; allocated from the arena */
    size_t count;
} covey_past_events;

/* Lists the events of the recorded world that have begun by its present tick. */
covey_status covey_past_events_list(covey_past_events *past, covey_world *recorded,
                                    covey_read_arena *arena, covey_error *error);

/* Returns COVEY_ERROR_INPUT if the branch has an event that begins in the past and is not listed.
 */
covey_status covey_past_events_check(const covey_past_events *past, covey_world *branch,
                                     covey_error *error);

#endif
