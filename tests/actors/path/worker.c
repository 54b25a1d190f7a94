/* Tests what one path worker allocates, and how it is cancelled. */
#include "tests/actors/suites.h"
#include "tests/actors/support/path_fixture.h"

#include <stdlib.h>

static watched_memory memory;
static covey_allocator allocator;

static void watch(size_t fail_at)
{
    memory = (watched_memory){.fail_at = fail_at};
    allocator = watch_memory(&memory);
}

static covey_status find_watched(covey_path_worker *worker, const covey_map *map,
                                 covey_path_request request, covey_path_result *result)
{
    return covey_path_worker_find(worker, map, &request, (covey_cancel_check){0}, &allocator,
                                  result);
}

/* Makes an open map of that cost, except for a cheap corner and a wall at every twelfth cell on
 * each axis. */
static covey_map *map_with_posts(int width, int height, uint8_t cost)
{
    plain_map plain = plain_filled(width, height, cost);
    plain.cells[0] = OPEN_CELL;
    for (int y = 11; y < height; y += 12)
        for (int x = 11; x < width; x += 12)
            plain.cells[y * width + x] = WALL_CELL;
    covey_map *map = plain_to_map(&plain, NULL);
    free(plain.cells);
    return map;
}

START_TEST(a_worker_holds_8_bytes_a_cell_and_then_allocates_nothing)
{
    static const int shapes[][3] = {{512, 512, 1}, {257, 129, 3}, {65, 81, 1},
                                    {40, 30, 1},   {11, 5000, 1}, {5000, 11, 2}};
    int width = shapes[_i][0], height = shapes[_i][1];
    covey_map *map = map_with_posts(width, height, (uint8_t)shapes[_i][2]);
    covey_path_worker worker = {0};
    covey_path_result result;
    uint64_t seed = 500;
    size_t calls = 0;
    watch(0);
    for (uint32_t i = 0; i < 80; i++) {
        covey_path_request request = {.from = covey_cell_word(5, 5),
                                      .flags = i % 16 | COVEY_PATH_PARTIAL,
                                      .clearance = i % 5};
        request.to = covey_cell_word(draw_below(&seed, width + 20), 0);
        request.to += covey_cell_word(0, draw_below(&seed, height + 20));
        ck_assert_int_eq(find_watched(&worker, map, request, &result), COVEY_OK);
        ck_assert(result.count > 0 || request.flags & COVEY_PATH_LENGTH_ONLY);
        if (i < COVEY_PATH_WORKER_GRIDS)
            calls = memory.calls;
    }
    ck_assert_uint_eq(memory.calls, calls);
    size_t open_list = worker.search.open_list.capacity * sizeof(covey_open_list_entry);
    ck_assert_uint_le(memory.bytes - open_list + sizeof worker - sizeof worker.search.open_list,
                      (size_t)8 * width * height);
    covey_path_worker_clear(&worker, &allocator);
    ck_assert_uint_eq(memory.live, 0);
    covey_map_release(map, NULL);
}
END_TEST

START_TEST(a_hopeless_query_is_answered_without_a_search)
{
    plain_map plain = plain_filled(300, 300, OPEN_CELL);
    plain_edit(&plain, &(covey_edit){.x = 150, .width = 1, .height = 300});
    covey_map *map = plain_to_map(&plain, NULL);
    covey_path_worker worker = {0};
    covey_path_result result;
    watch(0);
    for (uint32_t x = 150; x <= 300; x += 75) {
        ck_assert_int_eq(find_watched(&worker, map, (covey_path_request){.to = x}, &result),
                         COVEY_OK);
        ck_assert(!result.found && !result.count);
    }
    ck_assert_uint_eq(memory.calls, 0);
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

/* Filling this comb queues all of its teeth at once, so the open list has to grow. */
START_TEST(a_worker_survives_the_failure_of_any_allocation)
{
    plain_map plain = plain_filled(COVEY_MAX_MAP_SIDE, 3, OPEN_CELL);
    for (int x = 1; x < plain.width; x += 2)
        plain.cells[x] = plain.cells[2 * plain.width + x] = WALL_CELL;
    covey_map *map = plain_to_map(&plain, NULL);
    covey_path_request request = {
        .from = covey_cell_word(0, 1), .to = covey_cell_word(100, 50), .flags = COVEY_PATH_PARTIAL};
    size_t failures = 0;
    for (bool failed = true; failed; failures += failed) {
        covey_path_worker worker = {0};
        covey_path_result result;
        watch(failures + 1);
        covey_status status = find_watched(&worker, map, request, &result);
        failed = memory.calls >= memory.fail_at;
        ck_assert_int_eq(status, failed ? COVEY_ERROR_MEMORY : COVEY_OK);
        memory.fail_at = 0;
        ck_assert_int_eq(find_watched(&worker, map, request, &result), COVEY_OK);
        ck_assert_double_eq(result.length, 101);
        covey_path_worker_clear(&worker, &allocator);
        ck_assert_uint_eq(memory.live, 0);
    }
    ck_assert_uint_ge(failures, 5);
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

static int polls_left;

static bool count_down(const void *unused)
{
    (void)unused;
    return --polls_left <= 0;
}

/* On this map, jump point search, A*, filling and smoothing each check for cancellation several
 * times. */
START_TEST(a_cancelled_search_stops_at_once_and_leaves_no_trace)
{
    plain_map plain = plain_winding(5, 801, 2);
    plain.cells[0] = _i % 2 ? 1 : 2;
    covey_map *map = plain_to_map(&plain, NULL);
    covey_path_request request = {.to = covey_cell_word(_i / 2 ? 100 : 4, 800),
                                  .flags = COVEY_PATH_PARTIAL | COVEY_PATH_SMOOTH};
    covey_path_worker worker = {0}, undisturbed = {0};
    covey_path_result expected = find_path(&undisturbed, map, request), result;
    int polls = 1;
    for (;; polls++) {
        polls_left = polls;
        ck_assert_int_eq(covey_path_worker_find(&worker, map, &request,
                                                (covey_cancel_check){count_down, NULL}, NULL,
                                                &result),
                         COVEY_OK);
        if (polls_left > 0)
            break;
        ck_assert(polls_left == 0 && !result.found && !result.count);
        result = find_path(&worker, map, request);
        assert_same_result(&result, &expected);
    }
    ck_assert_int_gt(polls, 4);
    assert_same_result(&result, &expected);
    covey_path_worker_clear(&worker, NULL);
    covey_path_worker_clear(&undisturbed, NULL);
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

void add_path_worker_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_worker_holds_8_bytes_a_cell_and_then_allocates_nothing, 0, 6);
    tcase_add_test(tests, a_hopeless_query_is_answered_without_a_search);
    tcase_add_test(tests, a_worker_survives_the_failure_of_any_allocation);
    tcase_add_loop_test(tests, a_cancelled_search_stops_at_once_and_leaves_no_trace, 0, 4);
}
