/* Tests who is caught, by whom and when. No boid moves in these worlds. */
#include "tests/sim/suites.h"
#include "tests/sim/support/model_fixture.h"

#define STILL "start: b.csv, min_speed: 0, max_speed: 0"
#define HUNT(keys)                                                                                 \
    "world: {size: [64, 64, 64]}\n"                                                                \
    "groups: {bats: {" STILL ", catch: {moths: {" keys "}}}, moths: {" STILL "}}\n"

static void expect_catch(covey_world *world, uint32_t predator, uint32_t prey, double z)
{
    const covey_step_event *events;
    size_t count;
    ck_assert_int_eq(covey_world_events(world, &events, &count), COVEY_OK);
    ck_assert_uint_eq(count, 1);
    ck_assert_uint_eq(events->kind, COVEY_EVENT_CAUGHT);
    ck_assert_uint_eq(events->actor, covey_actor_id(covey_world_boids(world), prey));
    ck_assert_uint_eq(events->other, covey_actor_id(covey_world_boids(world), predator));
    ck_assert_double_eq(events->position[2], z);
    ck_assert(!is_alive(world, prey));
}

START_TEST(prey_is_caught_once_and_only_its_catcher_rests)
{
    covey_world *world =
        open_with_boids(HUNT("radius: 5, cooldown: 100"), "bats,9,9,7,0,0,0\nbats,9,9,10,0,0,0\n"
                                                          "moths,9,9,9,0,0,0\nmoths,9,12,9,0,0,0");
    step_to(world, 1);
    expect_catch(world, 0, 2, 9);
    ck_assert_double_eq(measure(world, "caught"), 1);
    step_to(world, 2);
    expect_catch(world, 1, 3, 9);
    ck_assert_double_eq(measure(world, "caught"), 2);
    covey_world_close(world);
}
END_TEST

#define THREE_MOTHS "bats,9,9,0,0,0,0\nmoths,9,9,3,0,0,0\nmoths,9,9,62,0,0,0\nmoths,9,9,2,0,0,0"

START_TEST(catches_are_a_cooldown_apart_and_take_the_nearest_and_then_the_lowest)
{
    covey_world *world = open_with_boids(HUNT("radius: 5, cooldown: 4"), THREE_MOTHS);
    const struct {
        uint32_t tick, prey;
        double z;
    } catches[] = {{1, 2, 62}, {5, 3, 2}, {9, 1, 3}};
    for (size_t i = 0; i < COVEY_COUNT(catches); i++) {
        step_to(world, catches[i].tick - 1);
        ck_assert_double_eq(measure(world, "caught"), (double)i);
        step_to(world, catches[i].tick);
        expect_catch(world, 0, catches[i].prey, catches[i].z);
    }
    covey_world_close(world);
}
END_TEST

START_TEST(prey_is_caught_where_the_cache_has_it)
{
    covey_world *world =
        open_with_boids("flock: {poll_every: 9}\n" HUNT("radius: 5, cooldown: 2"), THREE_MOTHS);
    step_to(world, 1);
    ck_assert_int_eq(covey_world_move_boid(world, covey_actor_id(covey_world_boids(world), 3),
                                           (double[]){40, 40, 40}, (double[]){0, 0, 0}),
                     COVEY_OK);
    step_to(world, 3);
    expect_catch(world, 0, 3, 40);
    covey_world_close(world);
}
END_TEST

START_TEST(a_snapshot_keeps_a_cooldown_and_the_terms_that_an_event_gave)
{
    const char *scenario =
        HUNT("radius: 0") "events:\n"
                          " - {at: 2, set: {groups.bats.catch.moths: {radius: 5, cooldown: 4},\n"
                          "                 groups.bats.flee.moths.radius: all}}";
    covey_world *world = open_with_boids(scenario, THREE_MOTHS),
                *other = open_world(scenario, NULL);
    step_to(world, 3);
    void *bytes;
    size_t size;
    ck_assert_int_eq(covey_world_snapshot(world, &bytes, &size), COVEY_OK);
    ck_assert_int_eq(covey_world_restore(other, bytes, size), COVEY_OK);
    covey_release(NULL, bytes);
    ck_assert_uint_eq(covey_world_hash(other), covey_world_hash(world));
    step_to(other, 5);
    ck_assert_double_eq(measure(other, "caught"), 1);
    step_to(other, 6);
    expect_catch(other, 0, 3, 2);
    covey_world_close(world);
    covey_world_close(other);
}
END_TEST

void add_models_predation_tests(TCase *tests)
{
    tcase_add_test(tests, prey_is_caught_once_and_only_its_catcher_rests);
    tcase_add_test(tests, catches_are_a_cooldown_apart_and_take_the_nearest_and_then_the_lowest);
    tcase_add_test(tests, prey_is_caught_where_the_cache_has_it);
    tcase_add_test(tests, a_snapshot_keeps_a_cooldown_and_the_terms_that_an_event_gave);
}
