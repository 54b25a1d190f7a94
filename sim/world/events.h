/* Steps a world through its scenario's events. Those of a tick take place just before it runs. */
#ifndef COVEY_SIM_WORLD_EVENTS_H
#define COVEY_SIM_WORLD_EVENTS_H

#include "sim/scenario/scenario.h"

/* Starts as zeros. */
typedef struct covey_event_runner {
    /* Room to work out a change in. The flocking holds the settings between changes. */
    covey_boid_group *groups;
    covey_group_options *options;
    /* A failure left a tick's events half done, in the state that has this hash and revision. */
    bool is_broken;
    uint64_t broken_hash, broken_revision;
    covey_error broken_error;
} covey_event_runner;

/* Leaves `options` holding each group's options at the start. False if there is no memory. */
bool covey_event_runner_init(covey_event_runner *event_runner, const covey_scenario *scenario,
                             covey_read_arena *arena);

/* These leave any error in the world. */

/* It adds to the inbox, which is for the caller to empty. */
covey_status covey_step_with_events(covey_world *world, uint32_t ticks);
/* Does what an event says, now and whatever its tick is. */
covey_status covey_apply_event(covey_world *world, const covey_event *event);
/* Adds boids on the ground that will be open once the edits so far have been published. */
covey_status covey_scatter_group(covey_world *world, uint32_t group, const double *area,
                                 size_t count);

#endif
