/* Boids into the host's arrays. */
#ifndef COVEY_SIM_HOST_BOIDS_READING_H
#define COVEY_SIM_HOST_BOIDS_READING_H

#include "sim/host/pending.h"

void covey_arrays_put(const covey_boid_arrays *arrays, size_t index, uint32_t dimensions,
                      const covey_prospect *prospect);

#endif
