/* Helpers for the tests of the calls that a host makes on a world. */
#ifndef COVEY_TESTS_SIM_SUPPORT_HOST_FIXTURE_H
#define COVEY_TESTS_SIM_SUPPORT_HOST_FIXTURE_H

#include "tests/sim/support/world_fixture.h"

#define DO(world, call)                                                                            \
    ck_assert_msg((call) == COVEY_OK, "%s: %s", #call, covey_world_error(world)->message)

#define POINT(...) ((const double[3]){__VA_ARGS__})
#define CELLS(x, y, width, height) ((covey_rectangle){x, y, width, height})

/* Keys for a group whose boids ignore one another, and may be at rest. */
#define LONERS "count: 0, cohesion: 0, alignment: 0, separation: 0, min_speed: 0"

covey_id add_boid(covey_world *world, uint32_t group, const double position[3], uint64_t tag);
covey_boid_info read_boid(covey_world *world, covey_id boid);
size_t count_boids(covey_world *world);

/* Runs one tick at a time until there is an event of that kind, which must come by `last_tick`. */
covey_step_event await_event(covey_world *world, covey_event_kind kind, uint64_t last_tick);
size_t count_events(covey_world *world, covey_event_kind kind);

#endif
