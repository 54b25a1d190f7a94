/* Tests the distances and directions in new and repaired fields. */
#include "tests/actors/suites.h"
#include "tests/actors/support/flood_fixture.h"

#include <math.h>

static void flood(flood_fixture *world, uint32_t threads, const plain_map *plain,
                  const field_spec *spec)
{
    flood_fixture_init(world, threads, plain, 1);
    request_field(world, 0, spec);
    step_until_flooded(world, 0);
}

START_TEST(a_cell_names_all_its_best_parents_and_follows_the_first)
{
    plain_map plain = plain_filled(5, 5, 1);
    field_spec spec = spec_for_goal(0, 0);
    flood_fixture world;
    flood(&world, 1, &plain, &spec);
    covey_way way = way_at(&world, 0, 4, 2);
    ck_assert_double_eq_tol(way.distance, 2 + 2 * sqrt(2), 1e-6 * way.distance);
    ck_assert_uint_eq(way.parents, 1 << 2 | 1 << 6); /* W and NW */
    ck_assert_uint_eq(way.next, covey_cell_word(3, 2));
    way = way_at(&world, 0, 0, 0);
    ck_assert(way.reached && way.distance == 0 && !way.parents && way.next == 0);
    ck_assert(!way_at(&world, 0, 5, 0).reached && !way_at(&world, 0, 65535, 65535).reached);
    ck_assert(!way_at(&world, 1, 0, 0).reached && !way_at(&world, UINT32_MAX, 0, 0).reached);
    flood_fixture_clear(&world);
    free(plain.cells);
}

START_TEST(fields_match_dijkstra_on_random_maps)
{
    static const int sides[] = {1, 7, 63, 64, 65, 128, 150, 200};
    uint64_t seed = 100 + (uint64_t)_i;
    int width = sides[draw_below(&seed, COVEY_COUNT(sides))];
    plain_map plain =
        draw_flood_map(&seed, width, sides[draw_below(&seed, COVEY_COUNT(sides))], _i);
    field_spec specs[] = {draw_field_spec(&seed, &plain), {0}};
    specs[1] = draw_field_spec(&seed, &plain);
    flood_fixture world;
    flood_fixture_init(&world, 1 + (uint32_t)_i % 2, &plain, 1 + draw_below(&seed, 6));
    request_field(&world, 0, &specs[0]);
    request_field(&world, COVEY_MAX_FLOOD_FIELDS - 1, &specs[1]);
    step_until_flooded(&world, 0);
    assert_field(&world, 0, &plain, &specs[0]);
    assert_field(&world, COVEY_MAX_FLOOD_FIELDS - 1, &plain, &specs[1]);
    flood_fixture_clear(&world);
    free(plain.cells);
}

START_TEST(repairs_match_dijkstra_after_each_of_many_edits)
{
    uint64_t seed = 200 + (uint64_t)_i;
    plain_map plain = draw_flood_map(&seed, _i % 4 ? 135 : 200, 70, _i);
    field_spec spec = draw_field_spec(&seed, &plain);
    flood_fixture world;
    flood_fixture_init(&world, 1 + (_i % 5 == 0), &plain, 1 + draw_below(&seed, 20));
    request_field(&world, 3, &spec);
    step_until_flooded(&world, 3);
    for (int turn = 0; turn < 12; turn++) {
        for (uint32_t count = 1 + draw_below(&seed, 3); count--;)
            make_edit(&world, &plain, draw_edit(&seed, &plain, &spec));
        step_until_flooded(&world, 3);
        assert_field(&world, 3, &plain, &spec);
    }
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* Each of the first five chunks shares its job with one of the last five. */
START_TEST(the_widest_map_is_flooded_from_both_ends_at_once)
{
    uint64_t seed = 3;
    plain_map plain = plain_filled(COVEY_MAX_MAP_SIDE, 5, 1);
    for (uint32_t x = 2; x < COVEY_MAX_MAP_SIDE - 2; x += 3)
        plain_edit(&plain, &(covey_edit){x, draw_below(&seed, 5), .width = 1, .height = 2});
    field_spec spec = spec_for_goal(64, 0);
    spec.goals[spec.goal_count++] = covey_cell_word(252 * 64, 4);
    spec.goals[spec.goal_count++] = covey_cell_word(COVEY_MAX_MAP_SIDE - 1, 4);
    flood_fixture world;
    flood(&world, 2, &plain, &spec);
    assert_field(&world, 0, &plain, &spec);
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* One corridor of 20,000 cells at the highest cost is too long for 32 bits. */
START_TEST(distances_beyond_32_bits_are_exact_and_can_be_repaired)
{
    plain_map plain = plain_filled(200, 199, COVEY_MAX_COST);
    for (uint32_t y = 1; y < 199; y += 2)
        plain_edit(&plain, &(covey_edit){y % 4 == 3, y, .width = 199, .height = 1});
    field_spec spec = spec_for_goal(0, 0);
    flood_fixture world;
    flood(&world, 1, &plain, &spec);
    ck_assert_double_eq(way_at(&world, 0, 0, 198).distance, 127.0 * (100 * 199 + 99 * 2));
    assert_field(&world, 0, &plain, &spec);
    static const covey_edit edits[] = {{100, 197, 1, 1, .action = COVEY_EDIT_OPEN},
                                       {100, 197, 1, 1, .action = COVEY_EDIT_BLOCK},
                                       {100, 0, 1, 199, .action = COVEY_EDIT_OPEN},
                                       {100, 181, 1, 1, .action = COVEY_EDIT_BLOCK}};
    for (size_t i = 0; i < COVEY_COUNT(edits); i++) {
        make_edit(&world, &plain, edits[i]);
        step_until_flooded(&world, 0);
        assert_field(&world, 0, &plain, &spec);
    }
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* Open ground is filled a line at a time. Here the distances that enter it have already passed 32
 * bits. */
START_TEST(open_ground_at_the_end_of_a_long_corridor_is_exact)
{
    plain_map plain = plain_filled(200, 330, COVEY_MAX_COST);
    for (uint32_t y = 1; y < 190; y += 2)
        plain_edit(&plain, &(covey_edit){y % 4 == 3, y, .width = 199, .height = 1});
    plain_edit(&plain, &(covey_edit){90, 220, .width = 7, .height = 60});
    field_spec spec = spec_for_goal(0, 0);
    flood_fixture world;
    flood(&world, 1, &plain, &spec);
    ck_assert_double_gt(way_at(&world, 0, 199, 190).distance, UINT32_MAX / 1970.0);
    assert_field(&world, 0, &plain, &spec);
    flood_fixture_clear(&world);
    free(plain.cells);
}

START_TEST(the_widest_clearance_feels_a_wall_a_chunk_away)
{
    plain_map plain = plain_filled(200, 130, 1);
    field_spec spec = spec_for_goal(130, 64);
    spec.clearance = 63;
    flood_fixture world;
    flood(&world, 1, &plain, &spec);
    ck_assert_uint_eq(covey_flood_totals_of(world.runtime, world.flood, 0).reached,
                      296); /* 74 by 4 */
    make_edit(&world, &plain, (covey_edit){1, 64, 1, 1, .action = COVEY_EDIT_BLOCK});
    step_until_flooded(&world, 0);
    ck_assert(!way_at(&world, 0, 64, 64).reached);
    ck_assert_double_eq(way_at(&world, 0, 65, 64).distance, 65);
    flood_fixture_clear(&world);
    free(plain.cells);
}

START_TEST(a_goal_that_stands_alone_comes_and_goes_with_its_wall)
{
    plain_map plain = plain_filled(3, 3, COVEY_WALL + 1);
    field_spec spec = spec_for_goal(1, 1);
    flood_fixture world;
    flood(&world, 1, &plain, &spec);
    for (int turn = 0; turn < 4; turn++) {
        ck_assert_int_eq(way_at(&world, 0, 1, 1).reached, turn % 2);
        make_edit(
            &world, &plain,
            (covey_edit){1, 1, 1, 1, .action = turn % 2 ? COVEY_EDIT_BLOCK : COVEY_EDIT_OPEN});
        step_until_flooded(&world, 0);
    }
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* The door leads to a room of 29 by 29 cells, in the corner far from the goal. */
START_TEST(a_door_costs_only_the_cells_behind_it)
{
    plain_map plain = plain_filled(250, 250, 1);
    plain_edit(&plain, &(covey_edit){220, 220, .width = 30, .height = 1});
    plain_edit(&plain, &(covey_edit){220, 222, .width = 1, .height = 28});
    field_spec spec = spec_for_goal(3, 5);
    flood_fixture world;
    flood(&world, 1, &plain, &spec);
    uint64_t reached = 250 * 250 - 58, behind = 29 * 29 + 1;
    ck_assert_uint_ge(progress_of(&world, 0).visits, reached);
    ck_assert_uint_le(progress_of(&world, 0).visits, reached * 6 / 5);
    for (uint32_t action = COVEY_EDIT_BLOCK; action <= COVEY_EDIT_OPEN; action++) {
        make_edit(&world, &plain, (covey_edit){220, 221, 1, 1, .action = action});
        step_until_flooded(&world, 0);
        assert_field(&world, 0, &plain, &spec);
        ck_assert_uint_eq(progress_of(&world, 0).visits, behind);
    }
    flood_fixture_clear(&world);
    free(plain.cells);
}

/* Returns a digest of all that can be observed of a run with edits at random ticks. */
static uint64_t history_on(uint32_t threads, int kind)
{
    uint64_t seed = 300 + (uint64_t)kind, history = 0;
    plain_map plain = draw_flood_map(&seed, 200, 140, kind);
    field_spec spec = draw_field_spec(&seed, &plain);
    spec.clearance = 0;
    flood_fixture world;
    flood_fixture_init(&world, threads, &plain, 3);
    request_field(&world, 0, &spec);
    for (int tick = 0; tick < 14; tick++) {
        if (draw_below(&seed, 2))
            make_edit(&world, &plain, draw_edit(&seed, &plain, &spec));
        step(&world, 1);
        history = history * 31 + covey_runtime_hash(world.runtime);
        history = history * 31 + progress_of(&world, 0).visits;
    }
    step_until_flooded(&world, 0);
    assert_field(&world, 0, &plain, &spec);
    for (covey_counter counter = COVEY_MESSAGES; counter <= COVEY_ROUNDS; counter++)
        history = history * 31 + covey_runtime_count(world.runtime, counter);
    flood_fixture_clear(&world);
    free(plain.cells);
    return history;
}

START_TEST(hashes_counts_and_visits_are_the_same_on_any_threads)
{
    uint64_t alone = history_on(thread_counts[0], _i);
    for (size_t i = 1; i < COVEY_COUNT(thread_counts); i++)
        ck_assert_uint_eq(history_on(thread_counts[i], _i), alone);
}

void add_flood_distances_tests(TCase *tests)
{
    tcase_add_test(tests, a_cell_names_all_its_best_parents_and_follows_the_first);
    tcase_add_loop_test(tests, fields_match_dijkstra_on_random_maps, 0, 36);
    tcase_add_loop_test(tests, repairs_match_dijkstra_after_each_of_many_edits, 0, 18);
    tcase_add_test(tests, the_widest_map_is_flooded_from_both_ends_at_once);
    tcase_add_test(tests, distances_beyond_32_bits_are_exact_and_can_be_repaired);
    tcase_add_test(tests, open_ground_at_the_end_of_a_long_corridor_is_exact);
    tcase_add_test(tests, the_widest_clearance_feels_a_wall_a_chunk_away);
    tcase_add_test(tests, a_goal_that_stands_alone_comes_and_goes_with_its_wall);
    tcase_add_test(tests, a_door_costs_only_the_cells_behind_it);
    tcase_add_loop_test(tests, hashes_counts_and_visits_are_the_same_on_any_threads, 0, 3);
}
