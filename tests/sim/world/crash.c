/* Tests crashing a world's built-in actors. */
#include <stdio.h>

#include "tests/sim/suites.h"
#include "tests/sim/support/world_fixture.h"

/* Two crowds must go round a wall, whose gap moves at tick 6. */
#define CROWD                                                                                      \
    "world: {size: [60, 40], walls: [[30, 0, 1, 34]]}\n"                                           \
    "navigation: {path_delay: 3, cells_per_tick: 1000}\n"                                          \
    "groups:\n"                                                                                    \
    "  fielded: {count: 20, area: [2, 2, 10, 10], goal: [55, 5], goal_radius: 3}\n"                \
    "  pathed: {count: 20, area: [2, 25, 10, 10], goal: [55, 30], goal_radius: 3, navigate: "      \
    "path}\n"                                                                                      \
    "events:\n"                                                                                    \
    "  - {at: 6, block: [30, 34, 1, 6]}\n"                                                         \
    "  - {at: 6, open: [30, 15, 1, 6]}\n"

#define EVENT(text) "groups: {a: {count: 3}}\nevents: [{" text "}]"

static covey_id find(covey_world *world, const char *name)
{
    covey_id id;
    ck_assert_int_eq(covey_runtime_find(covey_world_runtime(world), name, &id, NULL), COVEY_OK);
    return id;
}

static void crash(covey_world *world, const char *name)
{
    MUST(covey_world_runtime(world),
         covey_runtime_crash(covey_world_runtime(world), find(world, name)));
}

static uint64_t restarts_of(covey_world *world, covey_id id)
{
    return covey_runtime_restarts(covey_world_runtime(world), id);
}

static const char *const victims[] = {"boid/25",     "boid",  "pathed", "flock",
                                      "flood",       "paths", "map/0",  "navigator",
                                      "navigator/3", "tally", "courier"};

typedef struct outcome {
    uint64_t hash;
    uint32_t answered; /* a bit for each of the host's requests */
    uint64_t restarted;
} outcome;

static void note_events(covey_world *world, outcome *seen)
{
    const covey_step_event *events;
    size_t count;
    ck_assert_int_eq(covey_world_events(world, &events, &count), COVEY_OK);
    for (const covey_step_event *event = events; count--; event++) {
        seen->restarted += event->kind == COVEY_EVENT_RESTARTED;
        if (event->kind == COVEY_EVENT_PATH) {
            ck_assert(event->found && !(seen->answered >> event->tag & 1));
            seen->answered |= 1U << event->tag;
        }
    }
}

/* The host asks for a path in each of the first 16 ticks, so requests are at every stage. */
static outcome run_crowd(const char *victim, uint32_t threads)
{
    char scenario[1024];
    (void)snprintf(scenario, sizeof scenario,
                   CROWD "  - {at: 2, crash: %s, every: 4, until: 18}\n  - {at: 70, crash: %s}\n",
                   victim, victim);
    covey_options options = {sizeof options, .threads = threads};
    covey_world *world;
    ck_assert_int_eq(
        covey_world_open_text(&world, scenario, strlen(scenario), NULL, &options, NULL), COVEY_OK);
    outcome seen = {0};
    for (uint32_t tick = 0; tick < 400 && measure(world, "boids") > 0; tick++) {
        covey_path_options path = {sizeof path, tick, 1, tick, .to_x = 58, .to_y = 38};
        if (tick < 16)
            ck_assert_int_eq(covey_world_request_path(world, &path, NULL), COVEY_OK);
        step_to(world, tick + 1);
        note_events(world, &seen);
    }
    uint8_t gaps[2];
    covey_world_read_cells(world, (covey_rectangle){30, 36, 1, 1}, &gaps[0]);
    covey_world_read_cells(world, (covey_rectangle){30, 16, 1, 1}, &gaps[1]);
    ck_assert((gaps[0] & COVEY_WALL) && !(gaps[1] & COVEY_WALL));
    ck_assert_msg(measure(world, "arrived") == 40, "crashing %s strands some", victim);
    ck_assert_uint_eq(seen.answered, 0xffff);
    ck_assert_uint_eq(covey_runtime_unanswered(covey_world_runtime(world)), 0);
    ck_assert(seen.restarted >= 5 && seen.restarted == restarts_of(world, COVEY_NOBODY));
    seen.hash = covey_world_hash(world);
    covey_world_close(world);
    return seen;
}

START_TEST(crashing_any_built_in_actor_loses_no_path_request_and_the_crowd_arrives)
{
    ck_assert_uint_eq(run_crowd(victims[_i], 1).hash, run_crowd(victims[_i], 3).hash);
}
END_TEST

START_TEST(a_crashed_worker_or_keeper_leaves_no_mark_on_the_run)
{
    ck_assert_uint_eq(hash_after(CROWD "  - {at: 1, crash: paths, every: 1}\n"
                                       "  - {at: 1, crash: map, every: 1}\n",
                                 NULL, 20),
                      hash_after(CROWD, NULL, 20));
}
END_TEST

START_TEST(a_restarted_flock_refills_its_cache_in_the_same_tick_and_keeps_its_rhythm)
{
    covey_world *world = open_world(EVENT("at: 5, crash: flock"), OVERRIDES("flock.poll_every=10"));
    const double ages[][2] = {{4, 3}, {5, 0}, {10, 5}, {11, 0}};
    for (size_t i = 0; i < COVEY_COUNT(ages); i++) {
        step_to(world, (uint64_t)ages[i][0]);
        covey_flock_averages cache = {.struct_size = sizeof cache};
        ck_assert_int_eq(covey_world_averages(world, COVEY_EVERY_GROUP, &cache), COVEY_OK);
        ck_assert(cache.count == 3 && cache.age == ages[i][1]);
    }
    covey_world_close(world);
}
END_TEST

/* The map's 2,400 cells take three ticks. */
START_TEST(a_restarted_flood_drops_its_fields_and_floods_them_again)
{
    covey_world *world = open_world(CROWD, NULL);
    covey_way before, way;
    step_to(world, 12);
    ck_assert_int_eq(covey_world_way(world, 0, 3, 3, &before), COVEY_OK);
    crash(world, "flood");
    for (uint64_t tick = 13; tick <= 16; tick++) {
        step_to(world, tick);
        ck_assert_int_eq(covey_world_way(world, 0, 3, 3, &way), COVEY_OK);
        ck_assert_int_eq(way.reached, tick == 16);
    }
    ck_assert(before.reached && way.distance == before.distance && way.next == before.next);
    covey_world_close(world);
}
END_TEST

START_TEST(a_restarted_navigator_asks_again)
{
    covey_world *world = open_world(CROWD, NULL);
    step_to(world, 12);
    ck_assert_uint_eq(covey_runtime_unanswered(covey_world_runtime(world)), 0);
    crash(world, "navigator/4");
    step_to(world, 13);
    ck_assert_uint_eq(covey_runtime_unanswered(covey_world_runtime(world)), 1);
    covey_world_close(world);
}
END_TEST

START_TEST(a_restarted_boid_keeps_its_place_and_its_tag)
{
    covey_world *world = open_world(EVENT("at: 3, crash: boid/1"), NULL);
    covey_world *healthy = open_world("groups: {a: {count: 3}}", NULL);
    ck_assert_int_eq(covey_world_set_boid_tag(world, find(world, "boid/1"), 99), COVEY_OK);
    step_to(world, 5);
    step_to(healthy, 5);
    covey_boid_info info = {.struct_size = sizeof info};
    ck_assert_int_eq(covey_world_read_boid(world, find(world, "boid/1"), &info), COVEY_OK);
    ck_assert(info.tag == 99 && info.position[0] == boid_at(healthy, 1).x);
    ck_assert_uint_eq(restarts_of(world, covey_world_boids(world)), 1);
    covey_world_close(world);
    covey_world_close(healthy);
}
END_TEST

START_TEST(an_error_in_the_model_is_not_hidden_by_a_restart_or_a_monitor)
{
    covey_world *world = open_world(EVENT("at: 1, crash: boid/1"), NULL);
    covey_runtime *runtime = covey_world_runtime(world);
    covey_id boid = find(world, "boid/1");
    MUST(runtime, covey_runtime_monitor(runtime, boid));
    MUST(runtime, covey_runtime_send(runtime, boid, &covey_place_type,
                                     &(covey_place){.x = __builtin_nan("")}));
    ck_assert_int_eq(covey_world_step(world, 1), COVEY_ERROR_ACTOR);
    ck_assert_str_eq(covey_world_error(world)->message,
                     "at tick 1, boid/1 failed: its position is not a finite number");
    covey_world_close(world);
}
END_TEST

START_TEST(a_scenario_can_limit_restarts_or_have_them_all_restarted_together)
{
    covey_world *world =
        open_world(EVENT("at: 2, every: 2, crash: flock"),
                   OVERRIDES("supervision={max_restarts: 2, strategy: one_for_all}"));
    ck_assert_int_eq(covey_world_step(world, 20), COVEY_ERROR_ACTOR);
    ck_assert_str_eq(
        covey_world_error(world)->message,
        "at tick 6, flock was crashed by the host; so supervisor gave up, at its limit "
        "of 2 restarts in 60 ticks, and it has no supervisor");
    ck_assert_uint_eq(restarts_of(world, covey_world_boids(world)), 6);
    covey_world_close(world);
}
END_TEST

static void count_up(covey_context *context, void *state, const covey_message *message)
{
    (void)message;
    if (++*(uint32_t *)state == 107)
        covey_fail(context, "counted too far");
}

static void start_at(const covey_role *role, uint32_t number, void *state)
{
    (void)role;
    *(uint32_t *)state = 100 * number;
}

START_TEST(a_crashed_actor_of_a_role_starts_as_it_first_did_but_its_own_failure_ends_the_step)
{
    static const covey_field field = {"count", COVEY_U32, 0, sizeof(uint32_t)};
    static const covey_layout state = {"counter", sizeof(uint32_t), 1, &field},
                              beat = COVEY_SIGNAL("beat");
    static const covey_handler handler = {&beat, .one = count_up};
    static const covey_behaviour counter = {sizeof counter, "counter", &state, &handler,
                                            .handler_count = 1};
    static const covey_timer timer = {.type = &beat, .phase = 1, .every = 1};
    static const covey_offer offer = {sizeof offer, &counter, .timers = &timer, .timer_count = 1,
                                      .initialise = start_at};
    offer_to_worlds(&offer);
    covey_world *world = open_world(
        "actors: {n: {behaviour: counter, count: 2}}\nevents: [{at: 4, crash: n/1}]", NULL);
    offer_to_worlds(NULL);
    ck_assert_int_eq(covey_world_step(world, 20), COVEY_ERROR_ACTOR);
    ck_assert_str_eq(covey_world_error(world)->message, "at tick 10, n/1 failed: counted too far");
    covey_world_close(world);
}
END_TEST

START_TEST(a_crash_needs_the_name_of_something_that_can_exist)
{
    EXPECT_ALL({EVENT("at: 1, crash: boid/3"), "2:25", "there is no boid/3; there are 3"},
               {EVENT("at: 1, crash: tally/1"), "2:25", "there is no tally/1"},
               {EVENT("at: 1, crash: paths"), "2:25", "only a world with a map has"},
               {EVENT("at: 1, crash: flock/0"), "2:25", "has no numbers of its own"},
               {EVENT("at: 1, crash: host"), "2:25", "crash must be a name such as"},
               {EVENT("at: 1, crash: [flock]"), "2:25", "crash must be a name such as"},
               {EVENT("at: 1, send: {to: tally/0, type: stop}"), "2:29", "nothing is called"});
    assert_contains(filled_in(EVENT("at: 1, crash: boid/0-1"), NULL), "crash: boid/0-1");
}
END_TEST

static const char *const essential[] = {"map/0", "tally/0", "navigator/3"};

START_TEST(stopping_an_actor_that_the_world_needs_ends_the_step_and_names_it)
{
    covey_world *world = open_world(CROWD, NULL);
    covey_runtime *runtime = covey_world_runtime(world);
    step_to(world, 3);
    MUST(runtime, covey_runtime_send(runtime, find(world, essential[_i]), &covey_stop_type, NULL));
    ck_assert_int_eq(covey_world_step(world, 1), COVEY_ERROR_ACTOR);
    assert_contains(covey_world_error(world)->message, essential[_i]);
    assert_contains(covey_world_error(world)->message, "it was sent stop");
    covey_world_close(world);
}
END_TEST

void add_world_crash_tests(TCase *tests)
{
    tcase_add_loop_test(tests, stopping_an_actor_that_the_world_needs_ends_the_step_and_names_it, 0,
                        COVEY_COUNT(essential));
    tcase_add_loop_test(tests,
                        crashing_any_built_in_actor_loses_no_path_request_and_the_crowd_arrives, 0,
                        COVEY_COUNT(victims));
    tcase_add_test(tests, a_crashed_worker_or_keeper_leaves_no_mark_on_the_run);
    tcase_add_test(tests,
                   a_restarted_flock_refills_its_cache_in_the_same_tick_and_keeps_its_rhythm);
    tcase_add_test(tests, a_restarted_flood_drops_its_fields_and_floods_them_again);
    tcase_add_test(tests, a_restarted_navigator_asks_again);
    tcase_add_test(tests, a_restarted_boid_keeps_its_place_and_its_tag);
    tcase_add_test(tests, an_error_in_the_model_is_not_hidden_by_a_restart_or_a_monitor);
    tcase_add_test(tests, a_scenario_can_limit_restarts_or_have_them_all_restarted_together);
    tcase_add_test(
        tests, a_crashed_actor_of_a_role_starts_as_it_first_did_but_its_own_failure_ends_the_step);
    tcase_add_test(tests, a_crash_needs_the_name_of_something_that_can_exist);
}
