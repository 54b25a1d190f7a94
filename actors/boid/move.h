/* The part of a boid that moves through open space, and says where it is. The records that these
 * functions take are 2-D or 3-D, as the world is. */
#ifndef COVEY_ACTORS_BOID_MOVE_H
#define COVEY_ACTORS_BOID_MOVE_H

#include "actors/params.h"

/* Snaps a boid's position, and wraps or reflects it into the world. Returns false if it is not
 * finite, or is beyond the range of an open world. */
bool covey_boid_confine(const covey_space *space, covey_boid *boid);

void covey_boid_move(covey_context *context, const covey_params *params, const covey_run *run);

/* Writes a sighting of the boid in each of `count` lanes. NULL `lanes` means the first `count`
 * lanes. Does nothing if `sightings` is NULL. */
void covey_boid_describe(covey_context *context, const covey_run *run, const uint16_t *lanes,
                         uint32_t count, void *sightings);

void covey_boid_on_place(covey_context *context, void *state, const covey_message *message);

#endif
