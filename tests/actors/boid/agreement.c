/* Tests the boid actors against the reference implementation, one tick at a time, on random
 * worlds. */
#include "tests/actors/suites.h"
#include "tests/actors/support/reference_boids.h"

#include <math.h>

#define WORLDS 90
#define TICKS 3

static world_spec world;
static reference_boid moved[MOST_BOIDS], cache[MOST_BOIDS];

/* After the check, the reference takes the snapped position as its own, so that it finds the same
 * neighbours. */
static void check_move(const boid_fixture *fixture, const covey_space *space, uint32_t number)
{
    reference_boid actual = reference_boid_of(boid_of(fixture, number));
    for (int axis = 0; axis < 2; axis++) {
        double error = actual.position[axis] - moved[number].position[axis];
        if (world.edges == COVEY_WRAP)
            error = remainder(error, space->size[axis]);
        if (fabs(error) > space->quantum * 0.51 || fmod(actual.position[axis], space->quantum) != 0)
            ck_abort_msg("boid %u is %g quanta out", number, error / space->quantum);
        moved[number].position[axis] = actual.position[axis];
    }
}

/* Returns false if rounding could have decided the result, so that it was not checked. */
static bool check_steering(const boid_fixture *fixture, const covey_space *space, uint32_t tick,
                           uint32_t number)
{
    const reference_boid *self = &moved[number];
    expected_steering expected = {.velocity = {self->velocity[0], self->velocity[1]}};
    if ((tick + number) % world.groups[self->group].think_every == 0)
        expected = reference_steer(&world, space->size, cache, number, *self);
    const covey_boid *actual = boid_of(fixture, number);
    double error = hypot(actual->vx - expected.velocity[0], actual->vy - expected.velocity[1]);
    if (!expected.doubtful && !(error <= expected.tolerance))
        ck_abort_msg("at tick %u boid %u steers %g out, above %g", tick, number, error,
                     expected.tolerance);
    return !expected.doubtful;
}

START_TEST(each_tick_agrees_with_a_brute_force_reference)
{
    random_spec(&world, (uint64_t)_i);
    covey_space space = covey_space_make(2, world.size, world.edges);
    boid_fixture fixture;
    boid_fixture_init(&fixture, &world, new_runtime(thread_counts[_i % 4]), NULL);
    uint32_t checked = 0;
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        for (uint32_t i = 0; i < world.boid_count; i++)
            moved[i] = reference_move(&world, space.size, reference_boid_of(boid_of(&fixture, i)));
        run_ticks(&fixture, 1);
        for (uint32_t i = 0; i < world.boid_count; i++)
            check_move(&fixture, &space, i);
        if ((tick - 1) % world.poll_every == 0)
            memcpy(cache, moved, sizeof cache);
        for (uint32_t i = 0; i < world.boid_count; i++)
            checked += check_steering(&fixture, &space, tick, i);
    }
    ck_assert_double_ge(checked, 0.97 * TICKS * world.boid_count);
    boid_fixture_clear(&fixture);
}
END_TEST

void add_boid_agreement_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_tick_agrees_with_a_brute_force_reference, 0, WORLDS);
}
