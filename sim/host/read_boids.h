/* Writes boids into the host's arrays, for both read_boids.c and query.c. */
#ifndef COVEY_SIM_HOST_READ_BOIDS_H
#define COVEY_SIM_HOST_READ_BOIDS_H

#include "sim/world/pending.h"

/* Sets item `index` of each of the arrays that is not NULL. */
void covey_boid_arrays_put(const covey_boid_arrays *arrays, size_t index, uint32_t dimensions,
                           const covey_pending_boid *pending_boid);

#endif
