/* The boid. <covey/flock.h> lists the messages that it takes and sends. */
#ifndef COVEY_ACTORS_BOID_BOID_H
#define COVEY_ACTORS_BOID_BOID_H

#include "actors/params.h"

/* Registers the behaviour, and sets `params->setup.boids`. */
covey_status covey_boid_register(covey_params *params);

#endif
