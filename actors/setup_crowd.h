/* Adds the actors that boids with goals need: the tally of arrivals and, with a map, its keeper,
 * the flood, the path workers, the navigators and the couriers. Errors are left in the runtime. */
#ifndef COVEY_ACTORS_SETUP_CROWD_H
#define COVEY_ACTORS_SETUP_CROWD_H

#include "actors/params.h"

/* Comes before the flock, so that a boid hears its way before it hears the flock's answer. */
covey_status covey_crowd_register(covey_flocking *rules);

/* Asks for or drops the field of each group whose destination differs, and tells its boids.
 * `before` is NULL at the start. */
covey_status covey_crowd_redirect(const covey_flocking *before, const covey_flocking *rules);

#endif
