/* Tests paths on seeded random maps against the reference. One worker serves all the maps of a
 * test, so that anything left over from an earlier search would show. */
#include "actors/map/edit.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/path_fixture.h"

#include <stdlib.h>

static const struct {
    int least, most;
} cost_ranges[] = {{1, 1}, {5, 5}, {1, 2}, {1, 9}, {100, COVEY_MAX_COST}};

/* Checks the answer against the reference, against that of a new worker, and against that for the
 * length alone. */
static void try_request(covey_path_worker *worker, const covey_map *map, const plain_map *plain,
                        covey_path_request request)
{
    covey_path_worker fresh = {0};
    covey_path_result result = find_path(worker, map, request);
    covey_path_result first = find_path(&fresh, map, request);
    plain_check(plain, &request, &result);
    assert_same_result(&result, &first);
    request.flags |= COVEY_PATH_LENGTH_ONLY;
    first.count = 0;
    result = find_path(worker, map, request);
    assert_same_result(&result, &first);
    covey_path_worker_clear(&fresh, NULL);
}

static void try_random_maps(uint64_t seed, int range, int maps, uint32_t longest_side)
{
    covey_path_worker worker = {0};
    for (int i = 0; i < maps; i++) {
        int width = 1 + (int)draw_below(&seed, longest_side);
        int height = 1 + (int)draw_below(&seed, longest_side);
        plain_map plain =
            plain_random(&seed, width, height, cost_ranges[range].least, cost_ranges[range].most);
        covey_map *map = plain_to_map(&plain, NULL);
        for (int j = 0; j < 8; j++) {
            uint32_t clearance = j < 6 ? 0 : 1 + draw_below(&seed, 2);
            try_request(&worker, map, &plain, plain_random_request(&seed, &plain, clearance));
        }
        covey_map_release(map, NULL);
        free(plain.cells);
    }
    covey_path_worker_clear(&worker, NULL);
}

START_TEST(paths_on_small_random_maps_match_dijkstra)
{
    try_random_maps(100 + _i, _i, 100, 24);
}
END_TEST

START_TEST(paths_across_several_chunks_match_dijkstra)
{
    try_random_maps(200 + _i, _i, _i ? 4 : 12, 170);
}
END_TEST

/* A few long walls leave most lines without a jump point, so that sweeps take many steps at once.
 */
START_TEST(paths_between_a_few_long_walls_match_dijkstra)
{
    uint64_t seed = 500;
    covey_path_worker worker = {0};
    for (int i = 0; i < 12; i++) {
        plain_map plain = plain_filled(150, 90, OPEN_CELL);
        for (int walls = 0; walls < 9; walls++) {
            covey_edit wall = {.x = draw_below(&seed, 150)};
            wall.y = draw_below(&seed, 90);
            wall.width = wall.height = 1 + draw_below(&seed, 3);
            *(walls % 2 ? &wall.width : &wall.height) += draw_below(&seed, 80);
            plain_edit(&plain, &wall);
        }
        covey_map *map = plain_to_map(&plain, NULL);
        for (uint32_t j = 0; j < 6; j++)
            try_request(&worker, map, &plain, plain_random_request(&seed, &plain, j / 5));
        ck_assert(worker.grids[0].is_sparse);
        covey_map_release(map, NULL);
        free(plain.cells);
    }
    covey_path_worker_clear(&worker, NULL);
}
END_TEST

/* The patches of other costs range from single cells to areas that span chunks, and lie on both
 * cheap and costly ground. */
START_TEST(jumps_between_patches_of_other_costs_match_dijkstra)
{
    uint64_t seed = 600 + _i;
    covey_path_worker worker = {0};
    int jumped = 0, maps = _i ? 10 : 150, side = _i ? 120 : 16;
    for (int i = 0; i < maps; i++) {
        int width = 12 + (int)draw_below(&seed, side), base = (int[]){1, 3, COVEY_MAX_COST}[i % 3];
        plain_map plain = plain_random(&seed, width, 12 + (int)draw_below(&seed, side), base, base);
        for (int patches = 0; patches < 2 + 2 * _i; patches++) {
            covey_edit patch = plain_random_edit(&seed, &plain, true);
            patch.action = COVEY_EDIT_COST;
            patch.height += patches % 2 * draw_below(&seed, side / 2);
            plain_edit(&plain, &patch);
        }
        covey_map *map = plain_to_map(&plain, NULL);
        for (uint32_t j = 0; j < 8; j++)
            try_request(&worker, map, &plain, plain_random_request(&seed, &plain, j == 0));
        jumped += worker.search.jumped && worker.grids[0].has_boundaries;
        covey_map_release(map, NULL);
        free(plain.cells);
    }
    ck_assert_int_gt(jumped, maps / 2);
    covey_path_worker_clear(&worker, NULL);
}
END_TEST

/* The first straight stretch costs too much for one jump, and the whole of the longer path costs
 * too much for any jumps. */
START_TEST(a_long_run_over_the_costliest_ground_is_exact)
{
    plain_map plain = plain_filled(_i ? 9000 : 3000, 3, COVEY_MAX_COST);
    plain.cells[0] = OPEN_CELL;
    covey_map *map = plain_to_map(&plain, NULL);
    covey_path_worker worker = {0};
    covey_path_request request = {.from = covey_cell_word(5, 1),
                                  .to = covey_cell_word(plain.width - 1, 1)};
    covey_path_result result = find_path(&worker, map, request);
    ck_assert_double_eq(result.length, (plain.width - 6) * COVEY_MAX_COST);
    ck_assert_uint_eq(result.count, plain.width - 5);
    ck_assert_int_eq(worker.search.jumped, !_i);
    covey_path_worker_clear(&worker, NULL);
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

/* This uses more clearances than a worker has bit grids, on both old and new versions. The edits
 * gather where chunks meet, since that is where a change in one chunk affects another. */
START_TEST(a_worker_follows_edits_forwards_and_backwards)
{
    enum {
        VERSIONS = 25,
        WIDTH = 90,
        HEIGHT = 80
    };
    uint64_t seed = 300 + _i;
    covey_path_worker worker = {0};
    plain_map plains[VERSIONS] = {plain_filled(WIDTH, HEIGHT, OPEN_CELL)};
    covey_map *maps[VERSIONS] = {plain_to_map(&plains[0], NULL)};
    for (uint32_t latest = 1; latest < VERSIONS; latest++) {
        plains[latest] = plain_copy(&plains[latest - 1]);
        while (!maps[latest]) {
            covey_edit edit = plain_random_edit(&seed, &plains[latest], _i % 3 == 2);
            if (draw_below(&seed, 2))
                *(edit.width > 4 ? &edit.y : &edit.x) = 60 + draw_below(&seed, 7);
            plain_edit(&plains[latest], &edit);
            maps[latest] = map_after_edit(maps[latest - 1], edit);
        }
        for (int i = 0; i < 3; i++) {
            uint32_t version = i ? latest : draw_below(&seed, latest);
            uint32_t clearance = draw_below(&seed, _i % 3 ? 2 : COVEY_PATH_WORKER_GRIDS + 1);
            try_request(&worker, maps[version], &plains[version],
                        plain_random_request(&seed, &plains[version], clearance));
        }
    }
    covey_path_worker_clear(&worker, NULL);
    for (int i = 0; i < VERSIONS; i++) {
        covey_map_release(maps[i], NULL);
        free(plains[i].cells);
    }
}
END_TEST

START_TEST(an_updated_bit_grid_is_the_same_as_a_new_one)
{
    uint64_t seed = 400 + _i;
    uint32_t clearance = _i % 4;
    plain_map plain = plain_filled(128 + 3 * _i, 130 - _i, OPEN_CELL);
    covey_map *map = plain_to_map(&plain, NULL);
    covey_bit_grid updated = {0}, fresh = {0};
    for (int i = 0; i < 150; i++) {
        covey_edit edit = plain_random_edit(&seed, &plain, _i >= 4);
        /* Now and then the costs are made even again. */
        if (i % 50 == 49)
            edit = (covey_edit){0, 0, 999, 999, .action = COVEY_EDIT_COST, .cost = 2};
        covey_map *next = map_after_edit(map, edit);
        if (!next)
            continue;
        covey_map_release(map, NULL);
        map = next;
        ck_assert(covey_bit_grid_update(&updated, map, clearance, NULL));
        ck_assert(covey_bit_grid_update(&fresh, map, clearance, NULL));
        ck_assert(!memcmp(updated.rows.clear, fresh.rows.clear, covey_bit_grid_size(map)));
        covey_bit_grid_clear(&fresh, NULL);
    }
    covey_bit_grid_clear(&updated, NULL);
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

void add_path_random_maps_tests(TCase *tests)
{
    tcase_add_loop_test(tests, paths_on_small_random_maps_match_dijkstra, 0,
                        COVEY_COUNT(cost_ranges));
    tcase_add_loop_test(tests, paths_across_several_chunks_match_dijkstra, 0,
                        COVEY_COUNT(cost_ranges));
    tcase_add_test(tests, paths_between_a_few_long_walls_match_dijkstra);
    tcase_add_loop_test(tests, jumps_between_patches_of_other_costs_match_dijkstra, 0, 2);
    tcase_add_loop_test(tests, a_long_run_over_the_costliest_ground_is_exact, 0, 2);
    tcase_add_loop_test(tests, a_worker_follows_edits_forwards_and_backwards, 0, 3);
    tcase_add_loop_test(tests, an_updated_bit_grid_is_the_same_as_a_new_one, 0, 6);
}
