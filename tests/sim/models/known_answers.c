/* Tests the models in cases that can be worked out by hand, and that random worlds never
 * produce. */
#include <math.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/model_fixture.h"

#define CUBE "world: {size: [64, 64, 64]}\n"
#define GROUP(keys) "groups: {a: {start: b.csv, " keys "}}\n"
#define VICSEK_KEYS "model: vicsek, speed: 1, radius: 5"
#define COUZIN_KEYS "model: couzin, speed: 1, noise: 0"

START_TEST(vicsek_boids_that_meet_head_on_keep_their_headings)
{
    covey_world *world =
        open_with_boids(CUBE GROUP(VICSEK_KEYS), "a,9,9,9,0.3,0.1,0.7\na,11,9,9,-0.3,-0.1,-0.7");
    step_to(world, 1);
    double length = sqrt(0.59);
    expect_velocity(world, 0, 0.3 / length, 0.1 / length, 0.7 / length);
    expect_velocity(world, 1, -0.3 / length, -0.1 / length, -0.7 / length);
    covey_world_close(world);
}
END_TEST

/* The boid's entry in the cache stays as it was at tick 1, a little way behind it and heading
 * east. */
START_TEST(a_boid_does_not_count_its_own_stale_entry)
{
    static const char *const scenarios[] = {
        "flock: {poll_every: 9}\n" GROUP(VICSEK_KEYS),
        "flock: {poll_every: 9}\n" GROUP("model: vicsek, speed: 1, radius: all"),
        "flock: {poll_every: 9}\n" CUBE GROUP(COUZIN_KEYS ", repulsion_radius: 3"),
        "flock: {poll_every: 9}\n" CUBE GROUP(COUZIN_KEYS ", field_of_view: 360, nearest: 1"),
        "flock: {poll_every: 9}\n" CUBE GROUP("chase: {a: {}}, catch: {a: {radius: 9}}")};
    covey_world *world = open_with_boids(scenarios[_i], "a,9,9,0,1,0,0");
    step_to(world, 1);
    ck_assert_int_eq(covey_world_move_boid(world, covey_actor_id(covey_world_boids(world), 0),
                                           (double[]){11, 9, 0}, (double[]){0, 1, 0}),
                     COVEY_OK);
    step_to(world, 3);
    ck_assert_double_eq(measure(world, "cache_age"), 2);
    expect_velocity(world, 0, 0, 1, 0);
    covey_world_close(world);
}
END_TEST

START_TEST(a_couzin_boid_turns_no_faster_than_its_rate_even_from_straight_ahead)
{
    static const char *const scenarios[] = {"dt: 0.25\n" GROUP(COUZIN_KEYS),
                                            "dt: 0.25\n" CUBE GROUP(COUZIN_KEYS)};
    covey_world *world = open_with_boids(scenarios[_i], "a,9,9,0,1,0,0\na,10,9,0,-1,0,0");
    step_to(world, 1);
    covey_boid3 boid = boid3_at(world, 0);
    ck_assert_double_eq_tol(boid.vx, cos(10 * M_PI / 180), 1e-6);
    ck_assert_double_eq_tol(hypotf(boid.vy, boid.vz), sin(10 * M_PI / 180), 1e-6);
    covey_world_close(world);
}
END_TEST

START_TEST(repulsion_that_cancels_out_keeps_the_heading_whatever_attracts)
{
    covey_world *world = open_with_boids(GROUP(COUZIN_KEYS), "a,9,9,0,1,0,0\na,9,9.5,0,1,0,0\n"
                                                             "a,9,8.5,0,1,0,0\na,15,19,0,1,0,0");
    step_to(world, 1);
    expect_velocity(world, 0, 1, 0, 0);
    covey_world_close(world);
}
END_TEST

START_TEST(a_boid_at_rest_takes_its_desired_heading_at_once_and_without_one_a_random_heading)
{
    covey_world *world = open_with_boids(CUBE GROUP("model: couzin, noise: 0"),
                                         "a,9,9,9,0,0,0\na,9,9,19,0,0,0\na,40,40,40,0,0,0");
    step_to(world, 1);
    expect_velocity(world, 0, 0, 0, 3);
    expect_velocity(world, 1, 0, 0, -3);
    covey_boid3 alone = boid3_at(world, 2);
    ck_assert_double_eq_tol(hypot(hypot((double)alone.vx, alone.vy), alone.vz), 3, 1e-6);
    ck_assert(alone.vx != 0 && alone.vy != 0 && alone.vz != 0);
    covey_world_close(world);
}
END_TEST

/* After the move, boids 1 to 3 are all 2 away from boid 0. */
START_TEST(nearest_breaks_ties_by_number)
{
    covey_world *world =
        open_with_boids(CUBE GROUP(VICSEK_KEYS ", nearest: 2"),
                        "a,9,10,10,1,0,0\na,12,9,10,0,1,0\na,8,10,9,0,0,1\na,10,13,10,0,-1,0");
    step_to(world, 1);
    expect_velocity(world, 0, sqrt(1.0 / 3), sqrt(1.0 / 3), sqrt(1.0 / 3));
    covey_world_close(world);
}
END_TEST

START_TEST(boids_on_one_point_part_in_all_three_dimensions)
{
    covey_world *world = open_with_boids(CUBE GROUP("radius: 10"), "a,9,9,9,0,0,0\na,9,9,9,0,0,0");
    step_to(world, 1);
    covey_boid3 boid = boid3_at(world, 0);
    ck_assert(boid.vx != 0 && boid.vy != 0 && boid.vz != 0);
    ck_assert_double_eq_tol(hypotf(hypotf(boid.vx, boid.vy), boid.vz), 0.5, 1e-6);
    expect_velocity(world, 1, -boid.vx, -boid.vy, -boid.vz);
    covey_world_close(world);
}
END_TEST

/* 600 terms of 2^22 would overflow a lane. */
START_TEST(a_clump_is_summed_without_overflow)
{
    covey_world *world = open_with_boids(
        CUBE "groups:\n a: {start: b.csv, " COUZIN_KEYS ", turn_rate: 180, flocks_with: b}\n"
             " b: {count: 600, area: [10, 9, 19, 0, 0, 0], model: vicsek, speed: 0}",
        "a,9,9,9,1,0,0");
    step_to(world, 1);
    expect_velocity(world, 0, 0, 0, 1);
    covey_world_close(world);
}
END_TEST

START_TEST(a_speed_of_its_own_holds_for_one_boid_in_any_model)
{
    static const char *const scenarios[] = {GROUP("min_speed: 1"), CUBE GROUP("min_speed: 1"),
                                            GROUP(VICSEK_KEYS), CUBE GROUP(COUZIN_KEYS)};
    covey_world *world = open_with_boids(scenarios[_i], "a,9,9,0,1,0,0\na,40,40,0,1,0,0");
    ck_assert_int_eq(
        covey_world_set_boid_speed(world, covey_actor_id(covey_world_boids(world), 1), 0.25),
        COVEY_OK);
    step_to(world, 1);
    expect_velocity(world, 0, 1, 0, 0);
    expect_velocity(world, 1, 0.25, 0, 0);
    covey_world_close(world);
}
END_TEST

/* Naming a target group that has no boids changes the form of the flock's answers, and must change
 * nothing else. */
START_TEST(plain_boids_keep_their_bits_in_a_world_that_is_not_plain)
{
    const char *scenario =
        "world: {size: [90, 60]}\n"
        "groups: {a: {count: 203, goal: [5, 5], on_arrival: stay}, b: {count: 0}}";
    ck_assert_uint_eq(hash_after(scenario, NULL, 20),
                      hash_after(scenario, OVERRIDES("groups.a.flee={b: {}}"), 20));
}
END_TEST

START_TEST(boids_reach_a_goal_in_three_dimensions_by_every_model)
{
    covey_world *world = open_world(
        CUBE "x-k: &k {count: 10, goal: [[50, 20, 40], [5, 60, 5]], seek: 3, goal_radius: 5}\n"
             "groups: {a: *k, b: {<<: *k, " VICSEK_KEYS "}, c: {<<: *k, " COUZIN_KEYS "}}",
        NULL);
    step_to(world, 90);
    ck_assert_double_eq(measure(world, "arrived"), 30);
    covey_world_close(world);
}
END_TEST

void add_models_known_answers_tests(TCase *tests)
{
    tcase_add_test(tests, vicsek_boids_that_meet_head_on_keep_their_headings);
    tcase_add_loop_test(tests, a_boid_does_not_count_its_own_stale_entry, 0, 5);
    tcase_add_loop_test(tests, a_couzin_boid_turns_no_faster_than_its_rate_even_from_straight_ahead,
                        0, 2);
    tcase_add_test(tests, repulsion_that_cancels_out_keeps_the_heading_whatever_attracts);
    tcase_add_test(
        tests, a_boid_at_rest_takes_its_desired_heading_at_once_and_without_one_a_random_heading);
    tcase_add_test(tests, nearest_breaks_ties_by_number);
    tcase_add_test(tests, boids_on_one_point_part_in_all_three_dimensions);
    tcase_add_test(tests, a_clump_is_summed_without_overflow);
    tcase_add_loop_test(tests, a_speed_of_its_own_holds_for_one_boid_in_any_model, 0, 4);
    tcase_add_test(tests, plain_boids_keep_their_bits_in_a_world_that_is_not_plain);
    tcase_add_test(tests, boids_reach_a_goal_in_three_dimensions_by_every_model);
}
