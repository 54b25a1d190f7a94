/* A host that calls on a world at random between its ticks. */
#ifndef COVEY_TESTS_STRESS_RANDOM_HOST_H
#define COVEY_TESTS_STRESS_RANDOM_HOST_H

#include <covey/covey.h>

/* What it does follows from the seed and the world's state. Returns a digest of the statuses and
 * answers that it was given. */
uint64_t meddle(covey_world *world, uint64_t seed);

#endif
