/* A host that makes random calls on a world between its ticks. */
#ifndef COVEY_TESTS_STRESS_RANDOM_HOST_H
#define COVEY_TESTS_STRESS_RANDOM_HOST_H

#include <covey/covey.h>

/* Makes a few calls, which depend only on the seed and the world's state. Returns a digest of the
 * statuses and answers that they gave. */
uint64_t make_random_calls(covey_world *world, uint64_t seed);

#endif
