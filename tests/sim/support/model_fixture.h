/* Small worlds whose boids are placed by hand, for the tests of models. */
#ifndef COVEY_TESTS_SIM_SUPPORT_MODEL_FIXTURE_H
#define COVEY_TESTS_SIM_SUPPORT_MODEL_FIXTURE_H

#include "tests/sim/support/random_worlds.h"

/* Writes rows of `group,x,y,z,vx,vy,vz` to b.csv, for the scenario's groups to start from, and
 * opens the scenario. */
covey_world *open_with_boids(const char *scenario, const char *rows);

/* Asserts the boid's velocity, to within a few parts in a million. */
void expect_velocity(const covey_world *world, uint32_t number, double vx, double vy, double vz);

#endif
