/* Tests when fields take effect, and the messages that ask for them and announce them. */
#include "tests/actors/suites.h"
#include "tests/actors/support/flood_fixture.h"

/* 7,000 cells at 1,500 a tick take 5 ticks. */
enum {
    WIDTH = 100,
    HEIGHT = 70,
    DELAY = 5
};

static plain_map plain;
static flood_fixture world;

/* Sets up the fixture, and asks in tick 1 for the field that leads to (0, 0). */
static void begin(uint32_t threads)
{
    plain = plain_filled(WIDTH, HEIGHT, 1);
    covey_runtime *runtime = new_runtime(threads);
    MUST(runtime, flood_fixture_try_init(&world, runtime, &plain, 1500));
    field_spec spec = spec_for_goal(0, 0);
    request_field(&world, 0, &spec);
}

static void end(void)
{
    flood_fixture_clear(&world);
    free(plain.cells);
}

static void step_to(uint64_t tick)
{
    step(&world, (uint32_t)(tick - covey_runtime_tick(world.runtime)));
}

static void tell_client(uint32_t number, const covey_layout *type, const void *message)
{
    MUST(world.runtime,
         covey_runtime_send(world.runtime, covey_actor_id(world.clients, number), type, message));
}

/* Adds 2 to the distances along the top row beyond that column. */
static void raise_column(uint32_t x)
{
    make_edit(&world, &plain, (covey_edit){x, 0, 1, HEIGHT, COVEY_EDIT_COST, .cost = 3});
}

static void assert_top_row(double distance_at_90, uint64_t version, uint64_t due)
{
    covey_way way = way_at(&world, 0, 90, 0);
    ck_assert_double_eq(way.distance, distance_at_90);
    ck_assert_uint_eq(way.version, version);
    ck_assert_uint_eq(progress_of(&world, 0).due, due);
}

START_TEST(a_field_takes_effect_when_it_is_due_and_the_watchers_are_told)
{
    begin(1);
    step_to(DELAY);
    ck_assert(!progress_of(&world, 0).in_effect && !way_at(&world, 0, 0, 0).reached);
    ck_assert_uint_eq(progress_of(&world, 0).due, 1 + DELAY);
    step_to(1 + DELAY);
    assert_top_row(90, 0, 0);
    uint64_t rounds = covey_runtime_count(world.runtime, COVEY_ROUNDS);
    step(&world, 20);
    ck_assert_uint_eq(covey_runtime_count(world.runtime, COVEY_ROUNDS), rounds);
    ck_assert_uint_eq(client_of(&world, 0)->flooded_at, 1 + DELAY);
    ck_assert_uint_eq(client_of(&world, 0)->floodeds, 1);
    end();
}

START_TEST(the_previous_field_answers_until_its_repair_is_due)
{
    begin(1);
    step_to(9);
    raise_column(10);
    step_to(9 + DELAY);
    assert_top_row(90, 0, 10 + DELAY);
    step_to(10 + DELAY);
    assert_top_row(92, 1, 0);
    ck_assert_uint_eq(client_of(&world, 0)->flooded_version, 1);
    end();
}

START_TEST(edits_during_a_flood_queue_one_successor)
{
    begin(1);
    for (uint32_t tick = 1; tick <= 3; tick++) {
        step_to(tick);
        raise_column(10 * tick);
    }
    step_to(1 + DELAY);
    assert_top_row(90, 0, 1 + 2 * DELAY);
    step_to(1 + 2 * DELAY);
    assert_top_row(96, 3, 0);
    ck_assert_uint_eq(client_of(&world, 0)->floodeds, 2);
    end();
}

START_TEST(an_edit_in_the_tick_of_a_request_is_part_of_its_flood)
{
    begin(1);
    raise_column(10);
    step_to(1 + DELAY);
    assert_top_row(92, 1, 0);
    end();
}

START_TEST(a_flood_under_way_finishes_and_the_latest_goal_is_next)
{
    begin(2);
    field_spec passed_over = spec_for_goal(50, 0), spec = spec_for_goal(99, 0);
    step_to(DELAY - 2);
    request_field(&world, 0, &passed_over);
    step_to(DELAY - 1);
    request_field(&world, 0, &spec);
    step_to(1 + DELAY);
    assert_top_row(90, 0, 1 + 2 * DELAY);
    step_to(1 + 2 * DELAY);
    assert_top_row(9, 0, 0);
    assert_field(&world, 0, &plain, &spec);
    step_to(2 + 2 * DELAY);
    ck_assert_uint_eq(client_of(&world, 0)->floodeds, 2);
    end();
}
END_TEST

START_TEST(a_request_for_the_flood_under_way_withdraws_the_one_that_waits)
{
    begin(1);
    field_spec first = spec_for_goal(0, 0), other = spec_for_goal(99, 0);
    step_to(DELAY - 2);
    request_field(&world, 0, &other);
    step_to(DELAY - 1);
    request_field(&world, 0, &first);
    step_to(1 + DELAY);
    assert_top_row(90, 0, 0);
    end();
}
END_TEST

START_TEST(a_flood_that_is_due_is_not_cancelled_by_a_request_in_that_tick)
{
    begin(1);
    step_to(DELAY);
    field_spec spec = spec_for_goal(99, 0);
    request_field(&world, 0, &spec);
    step_to(1 + DELAY);
    assert_top_row(90, 0, 1 + 2 * DELAY);
    step_to(1 + 2 * DELAY);
    assert_top_row(9, 0, 0);
    end();
}

START_TEST(a_request_with_no_goals_leaves_no_trace_of_the_field)
{
    begin(1);
    flood_fixture idle;
    flood_fixture_init(&idle, 1, &plain, DELAY);
    step_to(2);
    request_field(&world, 0, NULL);
    step_to(10);
    step(&idle, 10);
    ck_assert(!progress_of(&world, 0).in_effect && !progress_of(&world, 0).due);
    ck_assert_uint_eq(covey_runtime_hash(world.runtime), covey_runtime_hash(idle.runtime));
    field_spec spec = spec_for_goal(0, 0);
    request_field(&world, 0, &spec);
    step_until_flooded(&world, 0);
    request_field(&world, 0, NULL);
    step(&world, 1);
    ck_assert(!way_at(&world, 0, 0, 0).reached);
    flood_fixture_clear(&idle);
    end();
}

START_TEST(the_hash_tells_apart_goals_and_rules)
{
    field_spec specs[] = {spec_for_goal(0, 0), spec_for_goal(0, 1), spec_for_goal(0, 0),
                          spec_for_goal(0, 0)};
    specs[2].neighbours = 4;
    specs[3].clearance = 1;
    uint64_t hashes[COVEY_COUNT(specs)];
    for (size_t i = 0; i < COVEY_COUNT(specs); i++) {
        begin(1);
        request_field(&world, 0, &specs[i]);
        step_until_flooded(&world, 0);
        hashes[i] = covey_runtime_hash(world.runtime);
        for (size_t earlier = 0; earlier < i; earlier++)
            ck_assert_uint_ne(hashes[i], hashes[earlier]);
        end();
    }
}

START_TEST(of_requests_in_one_round_the_highest_sender_has_the_last_word)
{
    begin(thread_counts[_i]);
    for (uint32_t number = 0; number < CLIENTS; number += 50) {
        field_spec spec = spec_for_goal(number / 10, 0);
        covey_flood_request request = request_of(&world, 0, &spec);
        tell_client(number, &covey_flood_request_type, &request);
    }
    step_until_flooded(&world, 0);
    assert_top_row(90 - 55, 0, 0);
    end();
}

START_TEST(actors_are_answered_in_the_round_in_which_they_ask)
{
    begin(thread_counts[_i]);
    step_until_flooded(&world, 0);
    for (uint32_t number = 0; number < CLIENTS; number++)
        tell_client(number, &covey_where_type, &(covey_where){0, covey_cell_word(number, 0)});
    uint64_t rounds = covey_runtime_count(world.runtime, COVEY_ROUNDS);
    step(&world, 1);
    ck_assert_uint_eq(covey_runtime_count(world.runtime, COVEY_ROUNDS), rounds + 3);
    for (uint32_t number = 1; number < CLIENTS; number++) {
        const client *asker = client_of(&world, number);
        ck_assert(asker->ways == 1 && asker->reached == (number < WIDTH));
        ck_assert(!asker->reached || (asker->distance == number && asker->next == number - 1));
    }
    end();
}

/* A chunk's distances are allocated when the wavefront reaches it, so memory shows how far the work
 * has got. */
START_TEST(a_large_flood_is_spread_over_its_ticks)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert(covey_runtime_new(&runtime, &options, NULL) == COVEY_OK);
    plain = plain_filled(1024, 1024, 1);
    MUST(runtime, flood_fixture_try_init(&world, runtime, &plain, 1024 * 1024 / 16));
    field_spec spec = spec_for_goal(0, 0);
    request_field(&world, 0, &spec);
    step(&world, 2);
    size_t before = memory.bytes, most = 0;
    while (progress_of(&world, 0).due) {
        size_t bytes = memory.bytes;
        step(&world, 1);
        most = memory.bytes - bytes > most ? memory.bytes - bytes : most;
    }
    ck_assert_uint_lt(most, (memory.bytes - before) / 5);
    end();
}

START_TEST(a_request_that_makes_no_sense_fails_with_the_remedy)
{
    static const struct {
        uint32_t field, neighbours, clearance;
        const char *remedy;
    } cases[] = {{512, 8, 0, "from 0 to 511"}, {0, 6, 0, "use 4 or 8"}, {0, 8, 64, "at most 63"}};
    begin(1);
    field_spec spec = {cases[_i].neighbours, cases[_i].clearance, .goal_count = 1};
    request_field(&world, cases[_i].field, &spec);
    ck_assert_int_eq(covey_runtime_step(world.runtime, 1), COVEY_ERROR_ACTOR);
    assert_contains(covey_runtime_error(world.runtime)->message, "flood");
    assert_contains(covey_runtime_error(world.runtime)->message, cases[_i].remedy);
    end();
}

void add_flood_timing_tests(TCase *tests)
{
    tcase_add_test(tests, a_field_takes_effect_when_it_is_due_and_the_watchers_are_told);
    tcase_add_test(tests, the_previous_field_answers_until_its_repair_is_due);
    tcase_add_test(tests, edits_during_a_flood_queue_one_successor);
    tcase_add_test(tests, an_edit_in_the_tick_of_a_request_is_part_of_its_flood);
    tcase_add_test(tests, a_flood_under_way_finishes_and_the_latest_goal_is_next);
    tcase_add_test(tests, a_request_for_the_flood_under_way_withdraws_the_one_that_waits);
    tcase_add_test(tests, a_flood_that_is_due_is_not_cancelled_by_a_request_in_that_tick);
    tcase_add_test(tests, a_request_with_no_goals_leaves_no_trace_of_the_field);
    tcase_add_test(tests, the_hash_tells_apart_goals_and_rules);
    tcase_add_loop_test(tests, of_requests_in_one_round_the_highest_sender_has_the_last_word, 0, 4);
    tcase_add_loop_test(tests, actors_are_answered_in_the_round_in_which_they_ask, 0, 4);
    tcase_add_test(tests, a_large_flood_is_spread_over_its_ticks);
    tcase_add_loop_test(tests, a_request_that_makes_no_sense_fails_with_the_remedy, 0, 3);
}
