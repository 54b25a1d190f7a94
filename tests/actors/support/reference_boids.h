/* The `boids` model written straight from its equations: doubles, libm, and every pair of boids. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_BOIDS_H
#define COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_BOIDS_H

#include "tests/actors/support/boid_fixture.h"

typedef struct bird {
    double position[2], velocity[2];
    uint32_t group;
} bird;

bird bird_of(const covey_boid *boid);

/* `size` is the world's, as it was snapped. */
bird twin_move(const plan *world, const double size[2], bird before);

typedef struct verdict {
    double velocity[2];
    double tolerance; /* for single precision and whole-number sums; it grows with the terms */
    bool doubtful;    /* another boid is so near a boundary that rounding may decide */
} verdict;

/* The velocity of boid `number` after it steers by the cache. */
verdict twin_steer(const plan *world, const double size[2], const bird *cache, uint32_t number,
                   bird self);

#endif
