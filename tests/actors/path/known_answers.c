/* Tests paths whose answers were worked out by hand. */
#include "tests/actors/suites.h"
#include "tests/actors/support/path_fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOUR COVEY_PATH_FOUR_NEIGHBOURS
#define PARTIAL COVEY_PATH_PARTIAL
#define SMOOTH COVEY_PATH_SMOOTH

typedef struct known_path {
    const char *map;
    uint32_t from[2], to[2], flags, clearance;
    bool found;
    double length;
    const char *cells; /* NULL where several paths are as good */
} known_path;

#define GATES "...#.../......./...#.../...#.../......./......./......."

static const known_path known_paths[] = {
    {"S..#", {0, 0}, {3, 0}, PARTIAL, 0, false, 2, "0,0 1,0 2,0"},
    {"S..#", {0, 0}, {3, 0}, 0, 0, false, 0, ""},
    {"S.#./....", {0, 0}, {2, 0}, PARTIAL, 0, false, 1, "0,0 1,0"},
    {"S2...G/......", {0, 0}, {5, 0}, FOUR, 0, true, 6, "0,0 1,0 2,0 3,0 4,0 5,0"},
    {"S9G/...", {0, 0}, {2, 0}, FOUR, 0, true, 4, "0,0 0,1 1,1 2,1 2,0"},
    {"S#/.G", {0, 0}, {1, 1}, FOUR, 0, true, 2, "0,0 0,1 1,1"},
    {"S#/.G", {0, 0}, {1, 1}, 0, 0, true, 2, "0,0 0,1 1,1"},
    {"S#/#G", {0, 0}, {1, 1}, 0, 0, false, 0, ""},
    {"S#./..G", {0, 0}, {2, 1}, SMOOTH, 0, true, 3, "0,0 0,1 2,1"},
    {"S...G", {0, 0}, {4, 0}, 0, 0, true, 4, "0,0 1,0 2,0 3,0 4,0"},
    /* The start is the goal, is in a wall, or is off the map. */
    {"S", {0, 0}, {0, 0}, SMOOTH, 0, true, 0, "0,0"},
    {"#.G", {0, 0}, {2, 0}, PARTIAL, 0, false, 0, ""},
    {"..G", {65535, 65535}, {2, 0}, PARTIAL, 0, false, 0, ""},
    /* Partial paths: staying put, a goal far off the map, and ties by cost, by y and by x. */
    {"S#G", {0, 0}, {2, 0}, PARTIAL, 0, false, 0, "0,0"},
    {"S./..", {0, 0}, {65535, 65535}, PARTIAL, 0, false, M_SQRT2, "0,0 1,1"},
    {"S3/.#", {0, 0}, {1, 1}, PARTIAL, 0, false, 1, "0,0 0,1"},
    {"S./.#", {0, 0}, {1, 1}, PARTIAL, 0, false, 1, "0,0 1,0"},
    {".#./.#./.S.", {1, 2}, {1, 0}, PARTIAL, 0, false, 3, "1,2 0,2 0,1 0,0"},
    /* A map of one cost, and a diagonal step between two costs. */
    {"333/333", {0, 0}, {2, 1}, 0, 0, true, 3 + 3 * M_SQRT2, NULL},
    {"S9/93", {0, 0}, {1, 1}, 0, 0, true, 2 * M_SQRT2, "0,0 1,1"},
    /* Smoothed paths: across open ground, around a costly cell, and over cells of several costs. */
    {"S..../...../...../....G", {0, 0}, {4, 3}, SMOOTH | FOUR, 0, true, 5, "0,0 4,3"},
    {"S9G/...", {0, 0}, {2, 0}, SMOOTH, 0, true, 2 * M_SQRT2, "0,0 1,1 2,0"},
    {"S35G", {0, 0}, {3, 0}, SMOOTH, 0, true, 9, "0,0 3,0"},
    /* A wide agent takes the wide gate, and keeps off the map's edges. */
    {GATES, {1, 1}, {5, 1}, FOUR, 0, true, 4, NULL},
    {GATES, {1, 1}, {5, 1}, FOUR, 1, true, 12, NULL},
    {GATES, {1, 1}, {5, 0}, FOUR | PARTIAL, 1, false, 12, NULL},
    {GATES, {0, 1}, {5, 1}, PARTIAL, 1, false, 0, ""},
};

START_TEST(small_maps_give_the_paths_worked_out_on_paper)
{
    const known_path *known = &known_paths[_i];
    plain_map plain = plain_drawn(known->map);
    covey_map *map = plain_to_map(&plain, NULL);
    covey_path_worker worker = {0};
    covey_path_request request = {.from = covey_cell_word(known->from[0], known->from[1]),
                                  .to = covey_cell_word(known->to[0], known->to[1]),
                                  .flags = known->flags,
                                  .clearance = known->clearance};
    covey_path_result result = find_path(&worker, map, request);
    ck_assert_int_eq(result.found, known->found);
    ck_assert_double_eq_tol(result.length, known->length, 1e-12);

    char cells[200] = "";
    for (size_t i = 0, used = 0; i < result.count; i++)
        used += snprintf(cells + used, sizeof cells - used, "%s%u,%u", i ? " " : "",
                         covey_cell_x(result.cells[i]), covey_cell_y(result.cells[i]));
    if (known->cells)
        ck_assert_str_eq(cells, known->cells);
    plain_check(&plain, &request, &result);
    covey_path_worker_clear(&worker, NULL);
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

/* Searches the map from its top left to its bottom right, and then frees it. */
static void assert_crossing(plain_map plain, uint32_t flags, double length, size_t count)
{
    covey_map *map = plain_to_map(&plain, NULL);
    covey_path_worker worker = {0};
    uint32_t corner = covey_cell_word(plain.width - 1, plain.height - 1);
    covey_path_result result =
        find_path(&worker, map, (covey_path_request){.to = corner, .flags = flags});
    ck_assert(result.found);
    ck_assert_double_eq_tol(result.length, length, 1e-12 * length);
    ck_assert_uint_eq(result.count, count);
    covey_path_worker_clear(&worker, NULL);
    covey_map_release(map, NULL);
    free(plain.cells);
}

/* The path has 151 rows of 300 cells and 150 turns. At 250,190 units a step, that is more than
 * 2^33. */
START_TEST(a_path_at_the_highest_cost_does_not_overflow)
{
    enum {
        STEPS = 151 * 300 + 150 - 1
    };
    assert_crossing(plain_winding(300, 301, COVEY_MAX_COST), 0, 127.0 * STEPS, STEPS + 1);
    plain_map with_costs = plain_winding(300, 301, COVEY_MAX_COST);
    with_costs.cells[0] = 1;
    assert_crossing(with_costs, 0, 127.0 * STEPS - 63, STEPS + 1);
}
END_TEST

START_TEST(a_path_too_long_for_jumps_is_still_found)
{
    enum {
        STEPS = 69 * COVEY_MAX_MAP_SIDE + 68 - 1
    };
    assert_crossing(plain_winding(COVEY_MAX_MAP_SIDE, 137, 1), 0, STEPS, STEPS + 1);
}
END_TEST

START_TEST(the_longest_side_can_be_crossed_either_way)
{
    enum {
        SIDE = COVEY_MAX_MAP_SIDE
    };
    assert_crossing(plain_filled(SIDE, 3, 1), 0, SIDE - 3 + 2 * M_SQRT2, SIDE);
    assert_crossing(plain_filled(3, SIDE, 1), FOUR, SIDE + 1, SIDE + 2);
    assert_crossing(plain_filled(3, SIDE, 127), SMOOTH, 127 * hypot(2, SIDE - 1), 2);
    /* The way back from the far end raises an estimate as much as one jump can. */
    assert_crossing(plain_winding(SIDE, 5, 1), SMOOTH, 3 * (SIDE - 1) + 4, 6);
}
END_TEST

void add_path_known_answers_tests(TCase *tests)
{
    tcase_add_loop_test(tests, small_maps_give_the_paths_worked_out_on_paper, 0,
                        COVEY_COUNT(known_paths));
    tcase_add_test(tests, a_path_at_the_highest_cost_does_not_overflow);
    tcase_add_test(tests, a_path_too_long_for_jumps_is_still_found);
    tcase_add_test(tests, the_longest_side_can_be_crossed_either_way);
}
