/* Tests the flock as an actor: whom it answers, when, and at what cost. */
#include "runtime/registry.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/boid_fixture.h"

#include <math.h>

static world_spec world;

/* In phase 5 the timers of the flock and of the boids fire together. So in the next round the boids
 * are polled while the flock holds their asks, and neither side has yet heard from the other. */
START_TEST(the_flock_polls_a_boid_in_the_round_in_which_it_asks_and_both_are_answered)
{
    default_spec(&world, 100, COVEY_OPEN);
    world.groups[0] = (covey_group_options){.radius = 10,
                                            .field_of_view = 360,
                                            .think_every = 1,
                                            .flocks_with = world.flock_mates[0],
                                            .flocks_with_count = 1};
    *own_option(&world.groups[0], "alignment") = 1;
    *own_option(&world.groups[0], "max_force") = 9;
    *own_option(&world.groups[0], "max_speed") = 9;
    add_boid(&world, 0, 0, 1, 0);
    add_boid(&world, 0, 3, 0, 1);
    boid_fixture fixture;
    boid_fixture_init(&fixture, &world, new_runtime(thread_counts[_i]), NULL);
    run_ticks(&fixture, 1); /* they swap velocities */

    covey_runtime *runtime = fixture.runtime;
    MUST(runtime, covey_runtime_set_timer(
                      runtime, (covey_timer){fixture.flock, covey_find_type(runtime, "refresh"),
                                             .phase = 5}));
    MUST(runtime,
         covey_runtime_set_timer(
             runtime, (covey_timer){fixture.boids, covey_find_type(runtime, "think"), .phase = 5}));
    uint64_t rounds = covey_runtime_count(runtime, COVEY_ROUNDS),
             messages = covey_runtime_count(runtime, COVEY_MESSAGES);
    run_ticks(&fixture, 1);

    /* One round moves the boids. Then come the timers, the polls with the asks, and the reports
     * with the answers. */
    ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_ROUNDS) - rounds, 4);
    ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_MESSAGES) - messages, 8);
    /* Each boid was answered from tick 1's cache, which has the other's first velocity. */
    ck_assert(boid_of(&fixture, 0)->vx == 0 && boid_of(&fixture, 0)->vy == 1);
    ck_assert(boid_of(&fixture, 1)->vx == 1 && boid_of(&fixture, 1)->vy == 0);
    covey_span span = {0};
    ck_assert(covey_runtime_view(runtime, fixture.flock, &span) && span.count == 2);
    const covey_sighting *cache = span.records;
    ck_assert(cache[0].tick == 2 && cache[0].x == 1 && cache[0].y == 1);
    ck_assert(cache[1].tick == 2 && cache[1].x == 1 && cache[1].y == 4);
    boid_fixture_clear(&fixture);
}
END_TEST

static void open_scattered(boid_fixture *fixture, covey_runtime *runtime, uint32_t count)
{
    boid_fixture_init(fixture, &world, runtime, NULL);
    MUST(runtime, covey_flocking_scatter(fixture->flocking, 0,
                                         (double[]){0, 0, world.size[0], world.size[1]}, count));
}

/* The world stays the same size, so the number of neighbouring pairs does grow as the square of the
 * boids. */
START_TEST(messages_a_tick_grow_as_the_boids_and_not_as_their_pairs)
{
    default_spec(&world, 100, COVEY_WRAP);
    world.groups[0].radius = _i ? INFINITY : 10;
    for (uint32_t count = 30; count <= 3000; count *= 10) {
        boid_fixture fixture;
        open_scattered(&fixture, new_runtime(2), count);
        run_ticks(&fixture, 5);
        /* In each tick, each boid has a poll, a report, an ask and an answer. */
        ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES),
                          (uint64_t)count * 4 * 5);
        boid_fixture_clear(&fixture);
    }
}
END_TEST

START_TEST(polling_and_thinking_less_often_send_fewer_messages)
{
    default_spec(&world, 100, COVEY_WRAP);
    world.poll_every = 5;
    world.groups[0].think_every = 3;
    boid_fixture fixture;
    open_scattered(&fixture, new_runtime(2), 600);
    run_ticks(&fixture, 12); /* with polls at ticks 1, 6 and 11 */
    ck_assert_uint_eq(covey_runtime_count(fixture.runtime, COVEY_MESSAGES),
                      3 * 2 * 600 + 12 * 2 * 200);
    boid_fixture_clear(&fixture);
}
END_TEST

START_TEST(any_actor_may_ask_for_the_centre_the_mean_velocity_and_the_size)
{
    default_spec(&world, 100, COVEY_OPEN);
    world.groups[1] = world.groups[0];
    world.group_count = 2;
    world.poll_every = 9;
    add_boid(&world, -1001, 10, 1, 0);
    add_boid(&world, 2000, 29, 0, 1);
    add_boid(&world, 500.5, 80.5, -0.5F, -0.5F);
    world.boids[2].group = 1;
    boid_fixture fixture;
    boid_fixture_init(&fixture, &world, new_runtime(thread_counts[_i]), NULL);
    const struct {
        uint32_t group;
        covey_summary expected;
    } cases[] = {
        {COVEY_EVERY_GROUP, {.size = 0}}, /* before the first poll */
        {COVEY_EVERY_GROUP, {500, 40, 0.5F / 3, 0.5F / 3, 3, 1}},
        {0, {500, 20, 0.5F, 0.5F, 2, 2}},
        {1, {500, 80, -0.5F, -0.5F, 1, 3}},
        {2, {.age = 4}},
    };
    for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
        covey_summary got = ask_flock(&fixture, &covey_count_type, &cases[i].group)->summary;
        covey_summary wanted = cases[i].expected;
        ck_assert(got.x == wanted.x && got.y == wanted.y);
        ck_assert(got.vx == wanted.vx && got.vy == wanted.vy);
        ck_assert(got.size == wanted.size && got.age == wanted.age);
    }
    boid_fixture_clear(&fixture);
}
END_TEST

START_TEST(an_ask_that_has_no_place_in_the_world_is_an_error_that_names_its_sender)
{
    const struct {
        covey_sighting ask;
        const char *complaint;
    } cases[] = {{{.x = 100}, "a position outside"}, {{.y = -1}, "a position outside"},
                 {{.x = NAN}, "a position outside"}, {{.y = 1e300}, "a position outside"},
                 {{.vy = NAN}, "a velocity"},        {{.group = 1}, "a group"}};
    const char *kernels[4];
    list_kernels(kernels);
    default_spec(&world, 100, COVEY_WRAP);
    for (const char **kernel = kernels; *kernel; kernel++) {
        for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
            boid_fixture fixture;
            boid_fixture_init(&fixture, &world, new_runtime(2), *kernel);
            MUST(fixture.runtime, covey_runtime_send(fixture.runtime, fixture.observer,
                                                     &covey_ask_type, &cases[i].ask));
            ck_assert_int_eq(covey_runtime_step(fixture.runtime, 1), COVEY_ERROR_ACTOR);
            assert_contains(covey_runtime_error(fixture.runtime)->message,
                            "flock failed: watcher/0 sent it");
            assert_contains(covey_runtime_error(fixture.runtime)->message, cases[i].complaint);
            boid_fixture_clear(&fixture);
        }
    }
}
END_TEST

static covey_runtime *new_watched_runtime(watched_memory *memory, uint32_t threads)
{
    covey_runtime_options options = {sizeof options, .threads = threads,
                                     .allocator = watch_memory(memory)};
    covey_runtime *runtime;
    ck_assert_int_eq(covey_runtime_new(&runtime, &options, NULL), COVEY_OK);
    return runtime;
}

/* Which thread takes which tile varies, so a thread may still add a chunk of 256 KiB or widen an
 * array. One byte for each boid in each tick would come to 2.4 MB. */
START_TEST(a_steady_tick_allocates_nothing_that_grows_with_the_boids)
{
    watched_memory memory = {0};
    default_spec(&world, 1732, COVEY_WRAP);
    boid_fixture fixture;
    open_scattered(&fixture, new_watched_runtime(&memory, thread_counts[_i]), 60000);
    run_ticks(&fixture, 10);
    size_t calls = memory.calls, bytes = memory.bytes;
    run_ticks(&fixture, 40);
    ck_assert_uint_le(memory.calls - calls, 8);
    ck_assert_uint_le(memory.bytes - bytes, 1200000);
    boid_fixture_clear(&fixture);
}
END_TEST

START_TEST(running_out_of_memory_anywhere_in_a_tick_is_an_error_and_no_leak)
{
    default_spec(&world, 400, COVEY_WRAP);
    world.groups[0].radius = INFINITY;
    size_t refusals = 0;
    for (covey_status status = COVEY_ERROR_MEMORY; status != COVEY_OK; refusals++) {
        watched_memory memory = {0};
        boid_fixture fixture;
        open_scattered(&fixture, new_watched_runtime(&memory, 2), 6000);
        memory.fail_at = memory.calls + refusals + 1;
        status = covey_runtime_step(fixture.runtime, 1);
        ck_assert_int_eq(status, memory.calls < memory.fail_at ? COVEY_OK : COVEY_ERROR_MEMORY);
        boid_fixture_clear(&fixture);
        ck_assert_uint_eq(memory.live, 0);
    }
    ck_assert_uint_gt(refusals, 50);
}
END_TEST

void add_flock_tests(TCase *tests)
{
    tcase_add_loop_test(tests,
                        the_flock_polls_a_boid_in_the_round_in_which_it_asks_and_both_are_answered,
                        0, COVEY_COUNT(thread_counts));
    tcase_add_loop_test(tests, messages_a_tick_grow_as_the_boids_and_not_as_their_pairs, 0, 2);
    tcase_add_test(tests, polling_and_thinking_less_often_send_fewer_messages);
    tcase_add_loop_test(tests, any_actor_may_ask_for_the_centre_the_mean_velocity_and_the_size, 0,
                        COVEY_COUNT(thread_counts));
    tcase_add_test(tests, an_ask_that_has_no_place_in_the_world_is_an_error_that_names_its_sender);
    tcase_add_loop_test(tests, a_steady_tick_allocates_nothing_that_grows_with_the_boids, 0, 2);
    tcase_add_test(tests, running_out_of_memory_anywhere_in_a_tick_is_an_error_and_no_leak);
}
