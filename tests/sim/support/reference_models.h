/* docs/models.md again, in double precision and with libm, comparing every pair of boids. */
#ifndef COVEY_TESTS_SIM_SUPPORT_REFERENCE_MODELS_H
#define COVEY_TESTS_SIM_SUPPORT_REFERENCE_MODELS_H

#include "tests/sim/support/random_worlds.h"

/* With a bound on how far covey's arithmetic may be from it. */
typedef struct vector {
    double at[3];
    double error;
} vector;

typedef struct animal {
    bool exists;
    uint32_t species;
    vector position, velocity;
    bool has_arrived;
} animal;

typedef struct decision {
    vector velocity;
    bool doubtful; /* something lies too near a boundary for the twin to be sure */
    int32_t prey;  /* the number of the boid that it could catch, or -1 */
    bool prey_is_doubtful;
} decision;

animal twin_moved(const menagerie *plan, double resolution, animal self);

/* `bits` are the boid's random bits for this tick. */
decision twin_decides(const menagerie *plan, const animal *cache, uint32_t number, animal self,
                      uint64_t bits);

#endif
