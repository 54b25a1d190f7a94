/* The flood is the service that keeps distance fields. <covey/flood.h> lists the messages that it
 * takes and sends. */
#ifndef COVEY_ACTORS_FLOOD_FLOOD_H
#define COVEY_ACTORS_FLOOD_FLOOD_H

#include <covey/flood.h>

#include "actors/format1.h"

/* The form of covey_where that boids send. The reply is a covey_way with two differences. Its
 * `next` is the end of the longest straight line of parents (field.h), up to `lookahead` cells
 * away. Its `distance` is INFINITY if the cell is not reached and no flood is under way. */
typedef struct covey_where_ahead {
    uint32_t field, cell, lookahead;
} covey_where_ahead;

extern const covey_layout covey_where_ahead_type;

typedef struct covey_flood_settings {
    covey_id keeper;
    uint64_t cells_per_tick; /* 1 or more */
    covey_id watchers;       /* an actor or a group that is sent covey_flooded, or COVEY_NOBODY */
    covey_flood_observer *observe; /* or NULL */
    void *user;
    covey_format1 format1;
} covey_flood_settings;

/* Adds the service. `settings` must outlive the runtime. Errors are left in the runtime. */
covey_status covey_flood_register(covey_runtime *runtime, const covey_flood_settings *settings,
                                  covey_id *flood);

#endif
