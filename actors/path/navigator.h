/* A navigator holds one boid's path, and answers it with a "way" as the flood would. A boid spawns
 * one when it first needs it.
 *
 * It asks the path workers for a path when it has none, when an edit has cut what is left of it,
 * and when its boid has been carried out of sight of it. It answers from the old path meanwhile.
 *
 * An edit can also make another path cheaper. That is less urgent, so the navigator first asks the
 * tally, which lets only so many of them search again in each tick. */
#ifndef COVEY_ACTORS_PATH_NAVIGATOR_H
#define COVEY_ACTORS_PATH_NAVIGATOR_H

#include "actors/params.h"

/* The boid's question. */
typedef struct covey_navigator_query {
    uint32_t group;
    uint32_t cell;
    uint32_t has_goal; /* 1 if it has one of its own */
    uint32_t goal;     /* that one's cell */
} covey_navigator_query;

extern const covey_layout covey_navigator_query_type;
/* These repeat the boid's question. The first goes to the tally, and the second is its consent. */
extern const covey_layout covey_replan_request_type, covey_replan_type;

/* For the host: the corners that a navigator's boid has still to pass, or NULL for none. */
const uint32_t *covey_navigator_corners(covey_runtime *runtime, covey_id id, size_t *count);

/* Registers the behaviour, and fills in `navigators`. */
covey_status covey_navigator_register(covey_params *params);

#endif
