/* Tests metrics against values that were worked out by hand. */
#include <math.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

#define HEADER "x,y,vx,vy\n"

static double metric_of(const char *start, const char *edges, const char *metric)
{
    write_file("a.csv", start);
    covey_world *world =
        open_world("{world: {size: [100, 100]}, groups: {a: {start: a.csv}}}", OVERRIDES(edges));
    double value = measure(world, metric);
    covey_world_close(world);
    return value;
}

static double wrapped(const char *start, const char *metric)
{
    return metric_of(start, "world.edges=wrap", metric);
}

START_TEST(polarisation_is_the_length_of_the_mean_heading_whatever_the_speeds)
{
    ck_assert_double_eq(wrapped(HEADER "1,1,0,9\n2,2,0,0.1\n", "polarisation"), 1);
    ck_assert_double_eq(wrapped(HEADER "1,1,9,0\n2,2,-1,0\n", "polarisation"), 0);
    ck_assert_double_eq_tol(wrapped(HEADER "1,1,9,0\n2,2,0,1\n", "polarisation"), sqrt(0.5), 1e-15);
}
END_TEST

START_TEST(a_boid_at_rest_has_no_heading_but_still_counts)
{
    static const char start[] = HEADER "1,1,3,4\n2,2,0,0\n";
    ck_assert_double_eq_tol(wrapped(start, "polarisation"), 0.5, 1e-15);
    ck_assert_double_eq(wrapped(start, "mean_speed"), 2.5);
    ck_assert_double_eq(wrapped(start, "boids"), 2);
}
END_TEST

START_TEST(angular_momentum_is_one_for_a_mill_either_way_and_zero_for_a_stream)
{
    ck_assert_double_eq_tol(wrapped(HEADER "60,50,0,1\n40,50,0,-2\n", "angular_momentum"), 1, 1e-9);
    ck_assert_double_eq_tol(wrapped(HEADER "60,50,0,-1\n40,50,0,2\n", "angular_momentum"), 1, 1e-9);
    ck_assert_double_eq_tol(wrapped(HEADER "60,50,0,1\n40,50,0,2\n", "angular_momentum"), 0, 1e-9);
    ck_assert_double_eq_tol(wrapped(HEADER "60,50,3,4\n40,50,1,0\n", "angular_momentum"), 0.4,
                            1e-9);
    ck_assert_double_eq(wrapped(HEADER "60,50,3,4\n", "angular_momentum"), 0);
}
END_TEST

START_TEST(a_mill_across_a_wrapped_corner_is_still_a_mill)
{
    static const char mill[] = HEADER "1,0,0,1\n0,1,-1,0\n99,0,0,-1\n0,99,1,0\n";
    ck_assert_double_eq_tol(wrapped(mill, "angular_momentum"), 1, 1e-9);
    /* Between walls the centre is (25, 25), and the four make two equal pairs. */
    ck_assert_double_eq_tol(metric_of(mill, "world.edges=bounce", "angular_momentum"),
                            (24 / hypot(24, 25) + 74 / hypot(74, 25)) / 2, 1e-9);
}
END_TEST

START_TEST(cache_age_counts_the_ticks_since_the_last_poll)
{
    static const double ages[] = {0, 0, 1, 2, 0, 1, 2, 0};
    covey_world *world = open_world("{flock: {poll_every: 3}, groups: {a: {count: 700}}}", NULL);
    for (size_t tick = 0; tick < COVEY_COUNT(ages); tick++) {
        ck_assert_double_eq(measure(world, "cache_age"), ages[tick]);
        ck_assert_int_eq(covey_world_step(world, 1), COVEY_OK);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(a_boid_that_has_stopped_is_not_measured)
{
    write_file("a.csv", HEADER "10,10,1,0\n100,100,-1,0\n200,200,0.5,0\n");
    covey_world *world = open_world("groups: {a: {start: a.csv}}", NULL);
    covey_id second = covey_actor_id(covey_world_boids(world), 1);
    ck_assert_int_eq(covey_runtime_send(covey_world_runtime(world), second, &covey_stop_type, NULL),
                     COVEY_OK);
    ck_assert_int_eq(covey_world_step(world, 1), COVEY_OK);
    ck_assert_double_eq(measure(world, "boids"), 2);
    ck_assert_double_eq(measure(world, "polarisation"), 1);
    ck_assert_double_eq(measure(world, "mean_speed"), 0.75);
    covey_world_close(world);
}
END_TEST

START_TEST(every_metric_of_an_empty_world_is_zero)
{
    static const char *const names[] = {"boids",      "polarisation", "angular_momentum",
                                        "mean_speed", "cache_age",    "arrived"};
    covey_world *world = open_world("groups: {a: {count: 0}}", NULL);
    ck_assert_int_eq(covey_world_step(world, 2), COVEY_OK);
    for (size_t i = 0; i < COVEY_COUNT(names); i++) {
        ck_assert_str_eq(covey_world_metric_name(world, i), names[i]);
        ck_assert_double_eq(measure(world, names[i]), 0);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(an_unknown_metric_gets_the_nearest_known_one)
{
    covey_world *world = open_world("groups: {a: {count: 0}}", NULL);
    covey_error error;
    double value;
    ck_assert_int_eq(covey_world_measure(world, "polarization", &value, &error),
                     COVEY_ERROR_ARGUMENT);
    assert_contains(error.message, "did you mean 'polarisation'?");
    covey_world_close(world);
}
END_TEST

void add_metrics_known_answers_tests(TCase *tests)
{
    tcase_add_test(tests, polarisation_is_the_length_of_the_mean_heading_whatever_the_speeds);
    tcase_add_test(tests, a_boid_at_rest_has_no_heading_but_still_counts);
    tcase_add_test(tests, angular_momentum_is_one_for_a_mill_either_way_and_zero_for_a_stream);
    tcase_add_test(tests, a_mill_across_a_wrapped_corner_is_still_a_mill);
    tcase_add_test(tests, cache_age_counts_the_ticks_since_the_last_poll);
    tcase_add_test(tests, a_boid_that_has_stopped_is_not_measured);
    tcase_add_test(tests, every_metric_of_an_empty_world_is_zero);
    tcase_add_test(tests, an_unknown_metric_gets_the_nearest_known_one);
}
