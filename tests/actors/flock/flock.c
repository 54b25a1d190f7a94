/* The flock as an actor: whom it answers, when, and at what cost. */
#include "runtime/registry.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/boid_fixture.h"

#include <math.h>

static plan world;

/* In phase 5 the flock's timer and the boids' ring together. So in the next round the boids are
 * polled while the flock holds their asks, and neither has yet heard from the other. */
START_TEST(the_flock_polls_a_boid_in_the_round_in_which_it_asks_and_both_are_answered)
{
    plain_plan(&world, 100, COVEY_OPEN);
    world.groups[0] = (covey_group_options){.radius = 10,
                                            .field_of_view = 360,
                                            .alignment = 1,
                                            .max_force = 9,
                                            .max_speed = 9,
                                            .think_every = 1,
                                            .flocks_with = world.company[0],
                                            .flocks_with_count = 1};
    add_boid(&world, 0, 0, 1, 0);
    add_boid(&world, 0, 3, 0, 1);
    aviary cage;
    open_aviary(&cage, &world, new_runtime(thread_counts[_i]), NULL);
    fly(&cage, 1); /* they swap velocities */

    covey_runtime *runtime = cage.runtime;
    MUST(runtime,
         covey_runtime_set_timer(
             runtime, (covey_timer){cage.flock, covey_find_type(runtime, "refresh"), .phase = 5}));
    MUST(runtime,
         covey_runtime_set_timer(
             runtime, (covey_timer){cage.boids, covey_find_type(runtime, "think"), .phase = 5}));
    uint64_t rounds = covey_runtime_count(runtime, COVEY_ROUNDS),
             messages = covey_runtime_count(runtime, COVEY_MESSAGES);
    fly(&cage, 1);

    /* A round to move; then timers, polls with asks, and reports with answers. */
    ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_ROUNDS) - rounds, 4);
    ck_assert_uint_eq(covey_runtime_count(runtime, COVEY_MESSAGES) - messages, 8);
    /* Each boid was answered from tick 1's cache, which has the other's first velocity. */
    ck_assert(boid_of(&cage, 0)->vx == 0 && boid_of(&cage, 0)->vy == 1);
    ck_assert(boid_of(&cage, 1)->vx == 1 && boid_of(&cage, 1)->vy == 0);
    covey_span span = {0};
    ck_assert(covey_runtime_view(runtime, cage.flock, &span) && span.count == 2);
    const covey_sighting *cache = span.records;
    ck_assert(cache[0].tick == 2 && cache[0].x == 1 && cache[0].y == 1);
    ck_assert(cache[1].tick == 2 && cache[1].x == 1 && cache[1].y == 4);
    close_aviary(&cage);
}
END_TEST

static void open_scattered(aviary *cage, covey_runtime *runtime, uint32_t count)
{
    open_aviary(cage, &world, runtime, NULL);
    MUST(runtime, covey_flocking_scatter(cage->flocking, 0,
                                         (double[]){0, 0, world.size[0], world.size[1]}, count));
}

/* The world stays the same size, so the pairs of neighbours do grow as the square. */
START_TEST(messages_a_tick_grow_as_the_boids_and_not_as_their_pairs)
{
    plain_plan(&world, 100, COVEY_WRAP);
    world.groups[0].radius = _i ? INFINITY : 10;
    for (uint32_t count = 30; count <= 3000; count *= 10) {
        aviary cage;
        open_scattered(&cage, new_runtime(2), count);
        fly(&cage, 5);
        /* A poll, a report, an ask and an answer each. */
        ck_assert_uint_eq(covey_runtime_count(cage.runtime, COVEY_MESSAGES),
                          (uint64_t)count * 4 * 5);
        close_aviary(&cage);
    }
}
END_TEST

START_TEST(polling_and_thinking_less_often_send_fewer_messages)
{
    plain_plan(&world, 100, COVEY_WRAP);
    world.poll_every = 5;
    world.groups[0].think_every = 3;
    aviary cage;
    open_scattered(&cage, new_runtime(2), 600);
    fly(&cage, 12); /* with polls at ticks 1, 6 and 11 */
    ck_assert_uint_eq(covey_runtime_count(cage.runtime, COVEY_MESSAGES),
                      3 * 2 * 600 + 12 * 2 * 200);
    close_aviary(&cage);
}
END_TEST

START_TEST(any_actor_may_ask_for_the_centre_the_mean_velocity_and_the_size)
{
    plain_plan(&world, 100, COVEY_OPEN);
    world.groups[1] = world.groups[0];
    world.group_count = 2;
    world.poll_every = 9;
    add_boid(&world, -1001, 10, 1, 0);
    add_boid(&world, 2000, 29, 0, 1);
    add_boid(&world, 500.5, 80.5, -0.5F, -0.5F);
    world.boids[2].group = 1;
    aviary cage;
    open_aviary(&cage, &world, new_runtime(thread_counts[_i]), NULL);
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
        covey_summary got = question(&cage, &covey_count_type, &cases[i].group)->summary;
        covey_summary wanted = cases[i].expected;
        ck_assert(got.x == wanted.x && got.y == wanted.y);
        ck_assert(got.vx == wanted.vx && got.vy == wanted.vy);
        ck_assert(got.size == wanted.size && got.age == wanted.age);
    }
    close_aviary(&cage);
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
    plain_plan(&world, 100, COVEY_WRAP);
    for (const char **kernel = kernels; *kernel; kernel++) {
        for (size_t i = 0; i < COVEY_COUNT(cases); i++) {
            aviary cage;
            open_aviary(&cage, &world, new_runtime(2), *kernel);
            MUST(cage.runtime,
                 covey_runtime_send(cage.runtime, cage.watcher, &covey_ask_type, &cases[i].ask));
            ck_assert_int_eq(covey_runtime_step(cage.runtime, 1), COVEY_ERROR_ACTOR);
            assert_contains(covey_runtime_error(cage.runtime)->message,
                            "flock failed: watcher/0 sent it");
            assert_contains(covey_runtime_error(cage.runtime)->message, cases[i].complaint);
            close_aviary(&cage);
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

/* Which thread takes which tile varies, so one may still add a chunk of 256 KiB or widen an array.
 * A byte a boid at each tick would be 2.4 MB. */
START_TEST(a_steady_tick_allocates_nothing_that_grows_with_the_boids)
{
    watched_memory memory = {0};
    plain_plan(&world, 1732, COVEY_WRAP);
    aviary cage;
    open_scattered(&cage, new_watched_runtime(&memory, thread_counts[_i]), 60000);
    fly(&cage, 10);
    size_t calls = memory.calls, bytes = memory.bytes;
    fly(&cage, 40);
    ck_assert_uint_le(memory.calls - calls, 8);
    ck_assert_uint_le(memory.bytes - bytes, 1200000);
    close_aviary(&cage);
}
END_TEST

START_TEST(running_out_of_memory_anywhere_in_a_tick_is_an_error_and_no_leak)
{
    plain_plan(&world, 400, COVEY_WRAP);
    world.groups[0].radius = INFINITY;
    size_t refusals = 0;
    for (covey_status status = COVEY_ERROR_MEMORY; status != COVEY_OK; refusals++) {
        watched_memory memory = {0};
        aviary cage;
        open_scattered(&cage, new_watched_runtime(&memory, 2), 6000);
        memory.fail_at = memory.calls + refusals + 1;
        status = covey_runtime_step(cage.runtime, 1);
        ck_assert_int_eq(status, memory.calls < memory.fail_at ? COVEY_OK : COVEY_ERROR_MEMORY);
        close_aviary(&cage);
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
