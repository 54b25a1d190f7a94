/* The part of a boid that has somewhere to go: walls, routes and arriving.
 *
 * When it thinks, it also asks the way: of the flood, or of its navigator. Either replies in the
 * round in which the flock does, and comes first by id, so the boid steers by both at once. */
#ifndef COVEY_ACTORS_BOID_NAVIGATE_H
#define COVEY_ACTORS_BOID_NAVIGATE_H

#include <covey/events.h>

#include "actors/boid/walls.h"
#include "actors/params.h"

/* A covey_count, to all boids: that group has new goals, and its boids have arrived at none. */
extern const covey_layout covey_redirect_type;

covey_placed_map covey_placed_map_of(const covey_context *context, const covey_params *params);

/* The cell by which a boid asks its way: the nearest that has its clearance. False if none is near.
 */
bool covey_navigate_cell(const covey_placed_map *ground, double x, double y, uint32_t clearance,
                         uint32_t *cell);

/* False if no boid of the run can have a goal, so that it need neither arrive nor ask the way. */
static inline bool covey_navigate_has_goals(covey_context *context, const covey_params *params)
{
    return params->any_goal || covey_annexes(context);
}

/* These are parts of the boid's handlers. */
void covey_navigate_move(covey_context *context, const covey_params *params, const covey_run *run);
void covey_navigate_arrive(covey_context *context, const covey_params *params,
                           const covey_run *run);
void covey_navigate_ask(covey_context *context, const covey_params *params, const covey_run *run,
                        const uint16_t *lanes, uint32_t count);
/* Sends a boid's last messages. */
void covey_boid_end(covey_context *context, const covey_params *params);

/* These are handlers. */
void covey_navigate_on_way(covey_context *context, const covey_run *run);
void covey_navigate_on_spawned(covey_context *context, void *state, const covey_message *message);
void covey_navigate_on_redirect(covey_context *context, const covey_run *run);

/* What a boid tells the host, which reads it as the step's events. */

/* Sends news from the boid that `context` speaks for, filling in its tag. */
void covey_tell_host(covey_context *context, const covey_layout *type, covey_boid_news news);

#endif
