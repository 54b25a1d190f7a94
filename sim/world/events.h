/* Steps a world, and applies its scenario's events. A tick's events take place just before that
 * tick runs. */
#ifndef COVEY_SIM_WORLD_EVENTS_H
#define COVEY_SIM_WORLD_EVENTS_H

#include "sim/scenario/scenario.h"

/* Starts as zeros. */
typedef struct covey_event_runner {
    /* Working space for a `set` or `goal` event. Between events, the current settings are held by
     * the world's `flocking`. */
    covey_boid_group *groups;
    covey_group_options *options;
    /* This is set if a failure left a tick's events half done. The hash and the revision identify
     * the state that it left. */
    bool is_broken;
    uint64_t broken_hash, broken_revision;
    covey_error broken_error;
} covey_event_runner;

/* Afterwards `options` holds each group's options as they are at the start. Returns false if there
 * is no memory. */
bool covey_event_runner_init(covey_event_runner *runner, const covey_scenario *scenario,
                             covey_read_arena *arena);

/* The functions below leave any error in the world. */

/* Runs `ticks` ticks. The host's inbox is added to, and is not emptied first. */
covey_status covey_step_with_events(covey_world *world, uint32_t ticks);
/* Applies an event now, whatever tick it is scheduled for. */
covey_status covey_apply_event(covey_world *world, const covey_event *event);
/* Adds boids at random in an area, on ground that will be open once the pending edits to the map
 * have been made. */
covey_status covey_scatter_group(covey_world *world, uint32_t group, const double *area,
                                 size_t count);

#endif
