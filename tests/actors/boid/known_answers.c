/* Tests boids in small worlds whose right answers can be worked out by hand. */
#include "tests/actors/suites.h"
#include "tests/actors/support/boid_fixture.h"

#include <math.h>

static world_spec world;
static boid_fixture fixture;

static void open_world(void)
{
    boid_fixture_init(&fixture, &world, new_runtime(2), NULL);
}

static void close_world(void)
{
    boid_fixture_clear(&fixture);
}

/* Describes boids at rest, with weights such that each one's velocity after a tick is the mean
 * offset to its neighbours. */
static void describe_probes(double size, double radius, const double *xs, size_t count)
{
    default_spec(&world, size, COVEY_WRAP);
    covey_group_options *group = &world.groups[0];
    group->radius = radius;
    *own_option(group, "cohesion") = 1;
    *own_option(group, "alignment") = *own_option(group, "separation") =
        *own_option(group, "min_speed") = 0;
    *own_option(group, "max_force") = *own_option(group, "max_speed") = 100;
    for (size_t i = 0; i < count; i++)
        add_boid(&world, xs[i], 5, 0, 0);
}

static void probe(double size, double radius, const double *xs, size_t count)
{
    describe_probes(size, radius, xs, count);
    open_world();
    run_ticks(&fixture, 1);
}

static covey_answer ask_at(double x, double y)
{
    return ask_flock(&fixture, &covey_ask_type, &(covey_sighting){.x = x, .y = y})->answer;
}

static covey_summary summary(void)
{
    return ask_flock(&fixture, &covey_count_type, &(covey_count){COVEY_EVERY_GROUP})->summary;
}

START_TEST(boids_either_side_of_a_wrapped_edge_are_close_and_centred_on_it)
{
    probe(100, _i ? INFINITY : 10, (double[]){1, 99}, 2);
    ck_assert_float_eq_tol(boid_of(&fixture, 0)->vx, -2, 1e-6);
    ck_assert_float_eq_tol(boid_of(&fixture, 1)->vx, 2, 1e-6);
    covey_summary all = summary();
    ck_assert_double_eq(all.x, 0);
    ck_assert_double_eq_tol(all.y, 5, 1e-6);
}
END_TEST

START_TEST(an_offset_past_the_middle_of_a_wrapped_world_is_the_short_one)
{
    probe(20, 10, (double[]){11, 9}, 2);
    ck_assert_float_eq(boid_of(&fixture, 0)->vx, -2);
}
END_TEST

START_TEST(neighbours_are_found_when_the_radius_does_not_divide_the_world)
{
    probe(25, 10, (double[]){19, 1}, 2);
    ck_assert_float_eq(boid_of(&fixture, 0)->vx, 7);
    ck_assert_float_eq(boid_of(&fixture, 1)->vx, -7);
}
END_TEST

START_TEST(a_radius_larger_than_the_world_counts_nobody_twice)
{
    probe(10, 25, (double[]){1, 4, 8}, 3);
    ck_assert_float_eq(boid_of(&fixture, 0)->vx, (3 - 3) / 2.0F);
    ck_assert_float_eq(boid_of(&fixture, 1)->vx, (-3 + 4) / 2.0F);
    ck_assert_float_eq(boid_of(&fixture, 2)->vx, (3 - 4) / 2.0F);
    ck_assert_uint_eq(ask_at(2, 2).neighbours, 3);
}
END_TEST

START_TEST(a_boid_at_exactly_the_radius_is_no_neighbour)
{
    probe(100, 10, (double[]){20, 30, 50, 59.99999}, 4);
    ck_assert_float_eq(boid_of(&fixture, 0)->vx, 0);
    ck_assert_float_eq_tol(boid_of(&fixture, 2)->vx, 10, 1e-4);
}
END_TEST

START_TEST(a_tiny_step_back_from_zero_stays_inside_a_wrapped_world)
{
    describe_probes(100, 1, NULL, 0);
    add_boid(&world, 0, 5, -1e-17F, 0);
    add_boid(&world, 0, 50, -1e-7F, 0);
    open_world();
    run_ticks(&fixture, 1);
    ck_assert_double_eq(boid_of(&fixture, 0)->x, 0);
    ck_assert_double_eq(boid_of(&fixture, 1)->x, 100 - 0x1p-23);
}
END_TEST

START_TEST(two_boids_at_rest_on_one_point_part)
{
    default_spec(&world, 100, (covey_edges)_i);
    add_boid(&world, 50, 50, 0, 0);
    add_boid(&world, 50, 50, 0, 0);
    open_world();
    run_ticks(&fixture, 1);
    const covey_boid *a = boid_of(&fixture, 0), *b = boid_of(&fixture, 1);
    ck_assert_float_eq_tol(hypotf(a->vx, a->vy), 0.5, 1e-6);
    ck_assert(a->vx == -b->vx && a->vy == -b->vy);
    ck_assert_uint_eq(ask_at(50, 50).neighbours, 2);
    ck_assert_double_eq_tol(hypot(a->x - b->x, a->y - b->y), 1, 1e-6);
}
END_TEST

/* Each boid has the other as its only neighbour, and so takes the other's velocity exactly. */
START_TEST(two_boids_that_meet_on_one_point_each_have_one_neighbour)
{
    describe_probes(100, 10, NULL, 0);
    *own_option(&world.groups[0], "alignment") = 1;
    world.groups[0].field_of_view = 90;
    add_boid(&world, 49, 50, 1, 0);
    add_boid(&world, 50, 48, 0, 2);
    open_world();
    run_ticks(&fixture, 1);
    ck_assert(boid_of(&fixture, 0)->vx == 0 && boid_of(&fixture, 0)->vy == 2);
    ck_assert(boid_of(&fixture, 1)->vx == 1 && boid_of(&fixture, 1)->vy == 0);
}
END_TEST

/* With a stale cache, the boid's own old entry is close behind it, and must not count as a
 * neighbour. */
START_TEST(a_boid_alone_flies_straight)
{
    default_spec(&world, 100, COVEY_WRAP);
    world.groups[0].radius = _i % 2 ? INFINITY : 10;
    world.poll_every = _i / 2 ? 5 : 1;
    add_boid(&world, 10, 10, 0.75F, -0.5F);
    open_world();
    run_ticks(&fixture, 40);
    const covey_boid *boid = boid_of(&fixture, 0);
    ck_assert(boid->vx == 0.75F && boid->vy == -0.5F && boid->x == 40 && boid->y == 90);
}
END_TEST

START_TEST(a_boid_sees_ahead_but_keeps_its_distance_all_round)
{
    describe_probes(100, 10, (double[]){54, 48}, 2);
    world.groups[0].field_of_view = 180;
    *own_option(&world.groups[0], "separation") = 1;
    add_boid(&world, 49, 5, 1, 0);
    open_world();
    run_ticks(&fixture, 1);
    ck_assert_float_eq_tol(boid_of(&fixture, 2)->vx, 1 + 4 + 1.0F / 2, 1e-4);
    ck_assert_float_eq_tol(boid_of(&fixture, 0)->vx, (-4 - 6) / 2.0F, 1e-4);
}
END_TEST

START_TEST(a_clump_too_large_for_32_bit_sums_is_added_up_rightly)
{
    describe_probes(100, 7.99, NULL, 0);
    *own_option(&world.groups[0], "separation") = 1e-9;
    *own_option(&world.groups[0], "max_speed") = 0.99;
    for (uint32_t i = 0; i < MOST_BOIDS; i++)
        add_boid(&world, 49, 50 + 1e-6 * i, 0.984375F, 0);
    open_world();
    run_ticks(&fixture, 1);
    covey_answer far = ask_at(49.984375 - 7.9375, 50);
    ck_assert_uint_eq(far.neighbours, MOST_BOIDS);
    ck_assert_float_eq_tol(far.dx, 7.9375, 1e-5);
    ck_assert_float_eq_tol(far.vx, 0.984375, 1e-6);
}
END_TEST

START_TEST(a_boid_that_stops_leaves_the_cache_at_once)
{
    describe_probes(100, 1, (double[]){10, 20, 30}, 3);
    world.poll_every = 100;
    open_world();
    run_ticks(&fixture, 1);
    ck_assert_uint_eq(ask_at(20, 5).neighbours, 1);
    MUST(fixture.runtime, covey_runtime_send(fixture.runtime, covey_actor_id(fixture.boids, 1),
                                             &covey_stop_type, NULL));
    ck_assert_uint_eq(ask_at(20, 5).neighbours, 0);
    ck_assert_uint_eq(summary().size, 2);
    ck_assert_ptr_null(boid_of(&fixture, 1));
}
END_TEST

START_TEST(a_boid_that_the_host_moves_is_seen_where_it_was_only_until_the_next_poll)
{
    describe_probes(100, 1, (double[]){10}, 1);
    world.poll_every = 3;
    open_world();
    run_ticks(&fixture, 1);
    MUST(fixture.runtime, covey_runtime_send(fixture.runtime, fixture.boids, &covey_place_type,
                                             &(covey_place){.x = 170, .y = 5}));
    for (uint32_t tick = 2; tick <= 5; tick++) {
        covey_answer answer = ask_at(10, 5);
        ck_assert_uint_eq(answer.neighbours, tick <= 4);
        ck_assert_uint_eq(answer.age, tick <= 4 ? tick - 1 : 1);
    }
    ck_assert_uint_eq(ask_at(70, 5).neighbours, 1);
}
END_TEST

void add_boid_known_answers_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, close_world);
    tcase_add_loop_test(tests, boids_either_side_of_a_wrapped_edge_are_close_and_centred_on_it, 0,
                        2);
    tcase_add_test(tests, an_offset_past_the_middle_of_a_wrapped_world_is_the_short_one);
    tcase_add_test(tests, neighbours_are_found_when_the_radius_does_not_divide_the_world);
    tcase_add_test(tests, a_radius_larger_than_the_world_counts_nobody_twice);
    tcase_add_test(tests, a_boid_at_exactly_the_radius_is_no_neighbour);
    tcase_add_test(tests, a_tiny_step_back_from_zero_stays_inside_a_wrapped_world);
    tcase_add_loop_test(tests, two_boids_at_rest_on_one_point_part, 0, 3);
    tcase_add_test(tests, two_boids_that_meet_on_one_point_each_have_one_neighbour);
    tcase_add_loop_test(tests, a_boid_alone_flies_straight, 0, 4);
    tcase_add_test(tests, a_boid_sees_ahead_but_keeps_its_distance_all_round);
    tcase_add_test(tests, a_clump_too_large_for_32_bit_sums_is_added_up_rightly);
    tcase_add_test(tests, a_boid_that_stops_leaves_the_cache_at_once);
    tcase_add_test(tests, a_boid_that_the_host_moves_is_seen_where_it_was_only_until_the_next_poll);
}
