/* Puts the boid and the flock into a runtime. */
#ifndef COVEY_ACTORS_FLOCKING_H
#define COVEY_ACTORS_FLOCKING_H

#include <covey/flock.h>
#include <covey/runtime.h>

#include "actors/space.h"

#define COVEY_MAX_GROUPS 256

/* The ranges within which the arithmetic neither overflows nor loses its meaning. */
#define COVEY_MIN_LENGTH 1e-6  /* a size, a radius other than 0, and dt */
#define COVEY_MAX_LENGTH 1e9   /* a size, a radius, a speed and max_force */
#define COVEY_MAX_WEIGHT 1e6   /* dt; cohesion, alignment and separation, of either sign */
#define COVEY_MAX_SPANS 8000.0 /* a radius, and a tick's flight, in units of the longest side */

/* The `boids` model for one group. The caller has checked the ranges. */
typedef struct covey_group_options {
    double radius;        /* INFINITY for `all`, which needs a field of view of 360 */
    double field_of_view; /* degrees, 0 to 360 */
    double separation_radius;
    double cohesion, alignment, separation;
    double max_force, min_speed, max_speed;
    uint32_t think_every; /* 1 or more */
    const uint32_t *flocks_with;
    size_t flocks_with_count;
} covey_group_options;

typedef struct covey_flocking_options {
    covey_space space;
    double dt;
    uint32_t poll_every; /* 1 or more */
    const covey_group_options *groups;
    uint32_t group_count; /* 1 to COVEY_MAX_GROUPS */
    /* "scalar", "avx2" or "avx512"; NULL or "" for the widest that the processor has. */
    const char *kernel;
} covey_flocking_options;

/* The settings of the boids and the flock. It must outlive every step of its runtime. */
typedef struct covey_flocking covey_flocking;

/* Registers both and sets their timers. It keeps nothing that `options` points to. A kernel that is
 * unknown, or that the processor lacks, is COVEY_ERROR_ARGUMENT. */
covey_status covey_flocking_new(covey_flocking **flocking, covey_runtime *runtime,
                                const covey_flocking_options *options, covey_error *error);
void covey_flocking_destroy(covey_flocking *flocking);

covey_id covey_flocking_boids(const covey_flocking *flocking);
covey_id covey_flocking_flock(const covey_flocking *flocking);
const char *covey_flocking_kernel(const covey_flocking *flocking);

/* These add boids, numbered on from the last, and leave any error in the runtime. */

/* Positions are snapped to the resolution, and brought inside a world that has edges. */
covey_status covey_flocking_add(covey_flocking *flocking, const covey_boid *boids, size_t count);
/* Uniformly over `area`, a corner and a size, at max_speed and heading anywhere. */
covey_status covey_flocking_scatter(covey_flocking *flocking, uint32_t group, const double area[4],
                                    size_t count);

#endif
