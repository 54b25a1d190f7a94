/* A reference implementation of the `boids` model, written straight from its equations. It uses
 * doubles and libm, and compares every pair of boids. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_BOIDS_H
#define COVEY_TESTS_ACTORS_SUPPORT_REFERENCE_BOIDS_H

#include "tests/actors/support/boid_fixture.h"

typedef struct reference_boid {
    double position[2], velocity[2];
    uint32_t group;
} reference_boid;

reference_boid reference_boid_of(const covey_boid *boid);

/* Returns the boid after one move. `size` is the size of the world after snapping to its
 * quantum. */
reference_boid reference_move(const world_spec *world, const double size[2], reference_boid before);

typedef struct expected_steering {
    double velocity[2];
    double tolerance; /* allows for floats and integer sums; grows with the terms */
    bool doubtful;    /* another boid is so near a boundary that rounding may decide */
} expected_steering;

/* Returns the velocity of boid `number` after it has steered by the cache. */
expected_steering reference_steer(const world_spec *world, const double size[2],
                                  const reference_boid *cache, uint32_t number,
                                  reference_boid self);

#endif
