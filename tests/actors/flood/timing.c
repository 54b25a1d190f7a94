/* When fields take effect, and the messages around them. */
#include "tests/actors/suites.h"
#include "tests/actors/support/flood_fixture.h"

/* 7,000 cells at 1,500 a tick take 5 ticks. */
enum {
    WIDTH = 100,
    HEIGHT = 70,
    DELAY = 5
};

static plain_map land;
static basin world;

/* The field of (0, 0) is asked for in tick 1. */
static void begin(uint32_t threads)
{
    land = plain_filled(WIDTH, HEIGHT, 1);
    covey_runtime *runtime = new_runtime(threads);
    MUST(runtime, set_up_basin(&world, runtime, &land, 1500));
    quest aim = quest_for(0, 0);
    request_field(&world, 0, &aim);
}

static void end(void)
{
    close_basin(&world);
    free(land.cells);
}

static void step_to(uint64_t tick)
{
    step(&world, (uint32_t)(tick - covey_runtime_tick(world.runtime)));
}

static void tell_scout(uint32_t number, const covey_layout *type, const void *message)
{
    MUST(world.runtime,
         covey_runtime_send(world.runtime, covey_actor_id(world.scouts, number), type, message));
}

/* Adds 2 to the distances along the top row beyond that column. */
static void raise_column(uint32_t x)
{
    make_edit(&world, &land, (covey_edit){x, 0, 1, HEIGHT, COVEY_EDIT_COST, .cost = 3});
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
    ck_assert_uint_eq(scout_of(&world, 0)->flooded_at, 1 + DELAY);
    ck_assert_uint_eq(scout_of(&world, 0)->floodeds, 1);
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
    ck_assert_uint_eq(scout_of(&world, 0)->flooded_version, 1);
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
    ck_assert_uint_eq(scout_of(&world, 0)->floodeds, 2);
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
    quest passed_over = quest_for(50, 0), aim = quest_for(99, 0);
    step_to(DELAY - 2);
    request_field(&world, 0, &passed_over);
    step_to(DELAY - 1);
    request_field(&world, 0, &aim);
    step_to(1 + DELAY);
    assert_top_row(90, 0, 1 + 2 * DELAY);
    step_to(1 + 2 * DELAY);
    assert_top_row(9, 0, 0);
    assert_field(&world, 0, &land, &aim);
    step_to(2 + 2 * DELAY);
    ck_assert_uint_eq(scout_of(&world, 0)->floodeds, 2);
    end();
}
END_TEST

START_TEST(a_request_for_the_flood_under_way_withdraws_the_one_that_waits)
{
    begin(1);
    quest first = quest_for(0, 0), other = quest_for(99, 0);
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
    quest aim = quest_for(99, 0);
    request_field(&world, 0, &aim);
    step_to(1 + DELAY);
    assert_top_row(90, 0, 1 + 2 * DELAY);
    step_to(1 + 2 * DELAY);
    assert_top_row(9, 0, 0);
    end();
}

START_TEST(a_request_with_no_goals_leaves_no_trace_of_the_field)
{
    begin(1);
    basin idle;
    open_basin(&idle, 1, &land, DELAY);
    step_to(2);
    request_field(&world, 0, NULL);
    step_to(10);
    step(&idle, 10);
    ck_assert(!progress_of(&world, 0).in_effect && !progress_of(&world, 0).due);
    ck_assert_uint_eq(covey_runtime_hash(world.runtime), covey_runtime_hash(idle.runtime));
    quest aim = quest_for(0, 0);
    request_field(&world, 0, &aim);
    settle(&world, 0);
    request_field(&world, 0, NULL);
    step(&world, 1);
    ck_assert(!way_at(&world, 0, 0, 0).reached);
    close_basin(&idle);
    end();
}

START_TEST(the_hash_tells_apart_goals_and_rules)
{
    quest aims[] = {quest_for(0, 0), quest_for(0, 1), quest_for(0, 0), quest_for(0, 0)};
    aims[2].neighbours = 4;
    aims[3].clearance = 1;
    uint64_t hashes[COVEY_COUNT(aims)];
    for (size_t i = 0; i < COVEY_COUNT(aims); i++) {
        begin(1);
        request_field(&world, 0, &aims[i]);
        settle(&world, 0);
        hashes[i] = covey_runtime_hash(world.runtime);
        for (size_t earlier = 0; earlier < i; earlier++)
            ck_assert_uint_ne(hashes[i], hashes[earlier]);
        end();
    }
}

START_TEST(of_requests_in_one_round_the_highest_sender_has_the_last_word)
{
    begin(thread_counts[_i]);
    for (uint32_t number = 0; number < SCOUTS; number += 50) {
        quest aim = quest_for(number / 10, 0);
        covey_flood_request request = request_of(&world, 0, &aim);
        tell_scout(number, &covey_flood_request_type, &request);
    }
    settle(&world, 0);
    assert_top_row(90 - 55, 0, 0);
    end();
}

START_TEST(actors_are_answered_in_the_round_in_which_they_ask)
{
    begin(thread_counts[_i]);
    settle(&world, 0);
    for (uint32_t number = 0; number < SCOUTS; number++)
        tell_scout(number, &covey_where_type, &(covey_where){0, covey_cell_word(number, 0)});
    uint64_t rounds = covey_runtime_count(world.runtime, COVEY_ROUNDS);
    step(&world, 1);
    ck_assert_uint_eq(covey_runtime_count(world.runtime, COVEY_ROUNDS), rounds + 3);
    for (uint32_t number = 1; number < SCOUTS; number++) {
        const scout *asker = scout_of(&world, number);
        ck_assert(asker->ways == 1 && asker->reached == (number < WIDTH));
        ck_assert(!asker->reached || (asker->distance == number && asker->next == number - 1));
    }
    end();
}

/* Sheets are allocated as the front comes to them, so memory shows how far the work has got. */
START_TEST(a_large_flood_is_spread_over_its_ticks)
{
    watched_memory memory = {0};
    covey_runtime_options options = {sizeof options, .threads = 1,
                                     .allocator = watch_memory(&memory)};
    covey_runtime *runtime;
    ck_assert(covey_runtime_new(&runtime, &options, NULL) == COVEY_OK);
    land = plain_filled(1024, 1024, 1);
    MUST(runtime, set_up_basin(&world, runtime, &land, 1024 * 1024 / 16));
    quest aim = quest_for(0, 0);
    request_field(&world, 0, &aim);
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
    quest aim = {cases[_i].neighbours, cases[_i].clearance, .goal_count = 1};
    request_field(&world, cases[_i].field, &aim);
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
