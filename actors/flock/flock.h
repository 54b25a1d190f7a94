/* The flock. <covey/flock.h> lists the messages that it takes and sends. */
#ifndef COVEY_ACTORS_FLOCK_FLOCK_H
#define COVEY_ACTORS_FLOCK_FLOCK_H

#include "actors/params.h"

/* Adds the service, after the boids, and fills in `flock`. */
covey_status covey_flock_register(covey_params *params);
/* Makes it poll at the next tick, and then at that interval. */
covey_status covey_flock_schedule(const covey_setup *setup, uint32_t poll_every);

/* What the flock's members tell one another before they answer: how much each holds, and what has
 * been asked of it. */

/* Starts as zeros. */
typedef struct covey_flock_counts {
    uint64_t cached, asks, counts;
    /* These two are known once the cache has been checked. */
    uint32_t age;  /* of the oldest cached entry */
    float fastest; /* the largest component of a cached velocity */
} covey_flock_counts;

/* These fail the flock and return false if a sighting has no place in the world. Nothing that comes
 * after them checks again. The first sets `census` to the span's age and fastest velocity. */
bool covey_flock_check_cached(covey_flock_counts *census, covey_context *context, covey_span span);
bool covey_flock_check_asks(covey_context *context, const covey_run *asks);

void covey_flock_counts_merge(covey_flock_counts *census, const covey_flock_counts *other);

/* It follows from max_speed, unless something in the cache is faster still. */
covey_velocity_scale covey_velocity_scale_of(const covey_flock_counts *census,
                                             const covey_params *params);

static inline int32_t covey_velocity_units(covey_velocity_scale scale, float velocity)
{
    float shifted = velocity + scale.rounder;
    int32_t bits, zero;
    memcpy(&bits, &shifted, sizeof bits);
    memcpy(&zero, &scale.rounder, sizeof zero);
    return bits - zero;
}

#endif
