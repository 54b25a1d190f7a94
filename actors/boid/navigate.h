/* The part of a boid that has somewhere to go: walls, routes and arriving.
 *
 * When such a boid thinks, it also asks the flood or its navigator for the way. The reply arrives
 * in the same round as the flock's answer, and is delivered first because its sender's id is lower.
 * So the boid steers by both at once. */
#ifndef COVEY_ACTORS_BOID_NAVIGATE_H
#define COVEY_ACTORS_BOID_NAVIGATE_H

#include "actors/boid/walls.h"
#include "actors/params.h"

/* This message is a covey_count, and is sent to all boids. It says that the group has new goals, at
 * which its boids have not yet arrived. */
extern const covey_layout covey_redirect_type;

covey_placed_map covey_placed_map_of(const covey_context *context, const covey_params *params);

/* Finds the cell from which a boid asks its way, which is the nearest cell that has the boid's
 * clearance. Returns false if there is none nearby. */
bool covey_navigate_cell(const covey_placed_map *placed, double x, double y, uint32_t clearance,
                         uint32_t *cell);

/* Returns false if no boid in this batch can have a goal, in which case none needs to arrive or to
 * ask the way. */
static inline bool covey_navigate_has_goals(covey_context *context, const covey_params *params)
{
    return params->any_goal || covey_annexes(context);
}

/* The boid's handlers for moving and thinking call these. */
void covey_navigate_move(covey_context *context, const covey_params *params, const covey_run *run);
void covey_navigate_arrive(covey_context *context, const covey_params *params,
                           const covey_run *run);
void covey_navigate_ask(covey_context *context, const covey_params *params, const covey_run *run,
                        const uint16_t *lanes, uint32_t count);

/* These are handlers of the boid. */
void covey_navigate_on_way(covey_context *context, const covey_run *run);
void covey_navigate_on_spawned(covey_context *context, void *state, const covey_message *message);
void covey_navigate_on_redirect(covey_context *context, const covey_run *run);

#endif
