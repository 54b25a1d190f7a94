/* A reference implementation of the models, written from their documented equations. It uses
 * doubles and libm, and compares every pair of boids. */
#ifndef COVEY_TESTS_SIM_SUPPORT_REFERENCE_MODELS_H
#define COVEY_TESTS_SIM_SUPPORT_REFERENCE_MODELS_H

#include "tests/sim/support/random_worlds.h"

/* A vector, with a bound on how far covey's arithmetic may be from it. */
typedef struct vector {
    double at[3];
    double error;
} vector;

typedef struct reference_boid {
    bool exists;
    uint32_t group;
    vector position, velocity;
    bool has_arrived;
} reference_boid;

typedef struct decision {
    vector velocity;
    bool doubtful; /* something is so near a boundary that rounding may decide */
    int32_t prey;  /* the number of the boid that it could catch, or -1 */
    bool prey_is_doubtful;
} decision;

reference_boid reference_move(const random_world *plan, double resolution, reference_boid self);

/* `bits` are the boid's random bits for this tick. */
decision reference_decide(const random_world *plan, const reference_boid *cache, uint32_t number,
                          reference_boid self, uint64_t bits);

#endif
