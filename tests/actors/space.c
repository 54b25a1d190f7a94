/* Tests the resolution of positions, the edges of the world and covey's own trigonometry. */
#include "actors/angle.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/boid_fixture.h"

#include <math.h>

START_TEST(the_quantum_is_the_smallest_power_of_two_that_fits_the_longest_side)
{
    const double cases[][3] = {
        {400, 3, 0x1p-21}, {1, 512, 0x1p-21}, {512.001, 1, 0x1p-20}, {1e-6, 1e-6, 0x1p-49}};
    for (size_t i = 0; i < COVEY_COUNT(cases); i++)
        ck_assert_double_eq(covey_space_make(2, cases[i], COVEY_WRAP).quantum, cases[i][2]);
}
END_TEST

START_TEST(an_overshoot_of_any_length_wraps_or_bounces)
{
    const struct {
        double position, wrapped, bounced;
        float velocity;
    } cases[] = {{-1, 9, 1, -1},   {10, 0, 10, 1}, {13, 3, 7, -1}, {20, 0, 0, -1}, {27, 7, 7, 1},
                 {-10, 0, 10, -1}, {-13, 7, 7, 1}, {-20, 0, 0, 1}, {34, 4, 6, -1}};
    const double size[] = {10, 10};
    covey_space wrap = covey_space_make(2, size, COVEY_WRAP),
                bounce = covey_space_make(2, size, COVEY_BOUNCE);
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        double wrapped = cases[i].position, bounced = cases[i].position;
        float velocity = 1;
        ck_assert(covey_space_confine(&wrap, 0, &wrapped, &velocity));
        ck_assert(covey_space_confine(&bounce, 1, &bounced, &velocity));
        ck_assert_mem_eq(&wrapped, &cases[i].wrapped, sizeof wrapped);
        ck_assert_mem_eq(&bounced, &cases[i].bounced, sizeof bounced);
        ck_assert_float_eq(velocity, cases[i].velocity);
    }
}
END_TEST

START_TEST(directions_and_angles_agree_with_libm)
{
    uint64_t seed = 1;
    long double worst = 0;
    for (int i = 0; i < 100000; i++) {
        double turns = i < 64 ? (i - 32) / 16.0 : draw_between(&seed, -3, 3);
        long double angle = 2 * M_PIl * turns;
        covey_direction direction = covey_direction_of(turns);
        worst =
            fmaxl(worst, fmaxl(fabsl(direction.x - cosl(angle)), fabsl(direction.y - sinl(angle))));
        double back = covey_turns_of(37 * direction.x, 37 * direction.y);
        worst = fmaxl(worst,
                      fabsl(remainderl(back - atan2l(direction.y, direction.x) / (2 * M_PIl), 1)));
    }
    ck_assert_ldouble_lt(worst, 1e-15L);
    ck_assert_double_eq(covey_direction_of(0.25).x, 0);
    ck_assert_double_eq(covey_turns_of(0, 0), 0);
}
END_TEST

static world_spec world;

START_TEST(scattered_boids_fill_their_area_at_full_speed_heading_anywhere)
{
    enum {
        COUNT = 16000
    };
    default_spec(&world, 100, COVEY_WRAP);
    *own_option(&world.groups[0], "max_speed") = 3;
    boid_fixture fixture;
    boid_fixture_init(&fixture, &world, new_runtime(1), NULL);
    MUST(fixture.runtime,
         covey_flocking_scatter(fixture.flocking, 0, (double[]){10, 20, 40, 60}, COUNT));
    double counts[16] = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        const covey_boid *boid = boid_of(&fixture, i);
        ck_assert(boid->x >= 10 && boid->x <= 50 && boid->y >= 20 && boid->y <= 80);
        ck_assert_float_eq_tol(hypotf(boid->vx, boid->vy), 3, 1e-6);
        counts[(boid->x < 30) + 2 * (boid->y < 50) + 4 * (boid->vx < 0) + 8 * (boid->vy < 0)]++;
    }
    for (size_t i = 0; i < COVEY_COUNT(counts); i++)
        ck_assert_double_eq_tol(counts[i], 1000, 4 * sqrt(1000));
    boid_fixture_clear(&fixture);
}
END_TEST

START_TEST(a_boid_that_leaves_the_range_of_an_open_world_says_so)
{
    default_spec(&world, 1, COVEY_OPEN);
    add_boid(&world, 1048570, 0, 1, 0);
    boid_fixture fixture;
    boid_fixture_init(&fixture, &world, new_runtime(1), NULL);
    ck_assert_int_eq(covey_runtime_step(fixture.runtime, 10), COVEY_ERROR_ACTOR);
    assert_contains(covey_runtime_error(fixture.runtime)->message,
                    "at tick 6, boid/0 failed: it is beyond the 1048576 units");
    boid_fixture_clear(&fixture);
}
END_TEST

void add_space_tests(TCase *tests)
{
    tcase_add_test(tests, the_quantum_is_the_smallest_power_of_two_that_fits_the_longest_side);
    tcase_add_test(tests, an_overshoot_of_any_length_wraps_or_bounces);
    tcase_add_test(tests, directions_and_angles_agree_with_libm);
    tcase_add_test(tests, scattered_boids_fill_their_area_at_full_speed_heading_anywhere);
    tcase_add_test(tests, a_boid_that_leaves_the_range_of_an_open_world_says_so);
}
