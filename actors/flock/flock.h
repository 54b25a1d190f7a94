/* The flock. <covey/flock.h> lists the messages that it takes and sends. */
#ifndef COVEY_ACTORS_FLOCK_FLOCK_H
#define COVEY_ACTORS_FLOCK_FLOCK_H

#include "actors/params.h"

/* Adds the service, after the boids, and sets `params->setup.flock`. */
covey_status covey_flock_register(covey_params *params);
/* Makes the flock poll at the next tick, and then at that interval. */
covey_status covey_flock_schedule(const covey_setup *setup, uint32_t poll_every);

#endif
