/* The tally is one actor that keeps the counts which no boid can keep alone: how many boids have
 * arrived, and how much of each tick's budget for re-planning has been spent. */
#ifndef COVEY_ACTORS_TALLY_H
#define COVEY_ACTORS_TALLY_H

#include "actors/params.h"

typedef struct covey_tally {
    uint64_t arrived;
    uint64_t replan_tick;    /* the latest tick in which a navigator asked to re-plan */
    uint32_t replans;        /* how many were allowed to in that tick */
    uint32_t next_navigator; /* navigators with lower numbers have had their turn */
} covey_tally;

/* A boid sends this signal to the tally when it arrives. */
extern const covey_layout covey_arrived_type;

/* Registers the behaviour, spawns the actor, and sets `params->setup.tally`. */
covey_status covey_tally_register(covey_params *params);

#endif
