/* The part of a boid that moves through open space, and says where it is. */
#ifndef COVEY_ACTORS_BOID_MOVE_H
#define COVEY_ACTORS_BOID_MOVE_H

#include "actors/params.h"

/* These take records of the world's dimension. */

/* Snaps a position and brings it inside the world. False if the boid has no place there. */
bool covey_boid_confine(const covey_space *space, covey_boid *boid);

void covey_boid_move(covey_context *context, const covey_params *params, const covey_run *run);

/* Fills in sightings, unless they are NULL, of some lanes' boids, or for NULL the first `count`. */
void covey_boid_describe(covey_context *context, const covey_run *run, const uint16_t *lanes,
                         uint32_t count, void *sightings);

/* The handler for "place". */
void covey_boid_on_place(covey_context *context, void *state, const covey_message *message);

#endif
