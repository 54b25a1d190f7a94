#ifndef COVEY_SIM_HOST_BOIDS_H
#define COVEY_SIM_HOST_BOIDS_H

#include "sim/world/pending.h"

/* Boids into the host's arrays. */

void covey_boid_arrays_put(const covey_boid_arrays *arrays, size_t index, uint32_t dimensions,
                           const covey_pending_boid *pending_boid);

#endif
