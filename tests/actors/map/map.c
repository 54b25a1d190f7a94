/* Tests the versions of a map against a plain array that is edited cell by cell. */
#include <stdlib.h>

#include "actors/map/edit.h"
#include "tests/actors/suites.h"
#include "tests/actors/support/plain_map.h"

#define SIDE COVEY_CHUNK_SIDE

static bool has_the_cells(const covey_map *map, const plain_map *plain)
{
    uint8_t least = UINT8_MAX, most = 0;
    for (int32_t y = 0; y < (int32_t)map->chunks_down * SIDE; y++)
        for (int32_t x = 0; x < (int32_t)map->chunks_across * SIDE; x++) {
            const covey_map_chunk *chunk =
                map->chunks[y / SIDE * (int32_t)map->chunks_across + x / SIDE];
            bool open = plain_is_open(plain, x, y), on_map = x < plain->width && y < plain->height;
            uint8_t cell = on_map ? plain->cells[y * plain->width + x] : COVEY_WALL + 1;
            if (covey_map_cell(map, x, y) != cell || chunk->cells[y % SIDE][x % SIDE] != cell ||
                (chunk->rows[y % SIDE] >> x % SIDE & 1) != open ||
                (chunk->columns[x % SIDE] >> y % SIDE & 1) != open)
                return false;
            least = open && cell < least ? cell : least;
            most = open && cell > most ? cell : most;
        }
    return map->least_cost == (most ? least : 1) && map->most_cost == (most ? most : 1);
}

/* Returns whether every cell that can be reached from `start` has the same region. It turns those
 * cells into walls in `left`. */
static bool fills_one_region(const covey_map *map, plain_map *left, int32_t start, int32_t *stack)
{
    uint32_t region = covey_map_region(map, start % left->width, start / left->width);
    size_t depth = 0;
    left->cells[stack[depth++] = start] = COVEY_WALL;
    while (depth--) {
        int32_t x = stack[depth] % left->width, y = stack[depth] / left->width;
        const int32_t near[4][2] = {{x + 1, y}, {x - 1, y}, {x, y + 1}, {x, y - 1}};
        if (covey_map_region(map, x, y) != region)
            return false;
        for (size_t i = 0; i < 4; i++)
            if (plain_is_open(left, near[i][0], near[i][1]))
                left->cells[stack[depth++] = near[i][1] * left->width + near[i][0]] = COVEY_WALL;
    }
    return true;
}

static bool has_the_regions(const covey_map *map, const plain_map *plain)
{
    size_t area = plain_area(plain);
    plain_map left = {plain->width, plain->height, memcpy(malloc(area), plain->cells, area)};
    int32_t *stack = calloc(area, sizeof *stack);
    bool *is_used = calloc(area + 1, sizeof *is_used), is_right = true;
    for (int32_t i = 0; is_right && i < (int32_t)area; i++) {
        uint32_t region = covey_map_region(map, i % plain->width, i / plain->width);
        is_right = (region == 0) == (plain->cells[i] >= COVEY_WALL) && region <= area;
        if (is_right && left.cells[i] < COVEY_WALL) {
            is_right = !is_used[region] && fills_one_region(map, &left, i, stack);
            is_used[region] = true;
        }
    }
    free(is_used);
    free(stack);
    free(left.cells);
    return is_right;
}

static void edit_plainly(plain_map *plain, const covey_edit *edit, const uint32_t *words)
{
    for (uint32_t y = edit->y; y < edit->y + edit->height && y < (uint32_t)plain->height; y++)
        for (uint32_t x = edit->x; x < edit->x + edit->width && x < (uint32_t)plain->width; x++) {
            uint8_t *cell = &plain->cells[y * (uint32_t)plain->width + x];
            uint32_t cost = *cell % COVEY_WALL, wall = *cell - cost;
            const uint32_t by_action[] = {cost + COVEY_WALL, cost, wall + edit->cost,
                                          words[(y - edit->y) * edit->width + x - edit->x]};
            *cell = (uint8_t)by_action[edit->action];
        }
}

static void edit_at_random(uint64_t *seed, covey_map_edits *pending, plain_map *plain)
{
    enum {
        LONGEST = 90
    };
    uint32_t words[LONGEST * LONGEST] = {0};
    covey_edit edit = {.x = draw_below(seed, (uint32_t)plain->width + 2)};
    edit.y = draw_below(seed, (uint32_t)plain->height + 2);
    edit.width = draw_below(seed, draw_below(seed, 2) ? 3 : LONGEST);
    edit.height = draw_below(seed, draw_below(seed, 2) ? 3 : LONGEST);
    edit.action = draw_below(seed, 4);
    edit.cost = 1 + draw_below(seed, COVEY_MAX_COST);
    for (uint32_t i = 0; i < edit.width * edit.height; i++)
        words[i] = edit.cost + (draw_below(seed, 3) ? 0 : COVEY_WALL);
    ck_assert_ptr_null(covey_edit_fault(&edit, words, (size_t)edit.width * edit.height));
    covey_map_edits_add(pending, &edit, words);
    edit_plainly(plain, &edit, words);
}

static bool differs_only_where_it_says(const covey_map *map, const covey_map *before)
{
    covey_rectangle at = map->changed;
    for (uint32_t y = 0; y < map->height; y++)
        for (uint32_t x = 0; x < map->width; x++)
            if (covey_map_cell(map, (int32_t)x, (int32_t)y) !=
                    covey_map_cell(before, (int32_t)x, (int32_t)y) &&
                (x - at.x >= at.width || y - at.y >= at.height))
                return false;
    return true;
}

static const struct {
    int32_t width, height;
    uint32_t percent;
} shapes[] = {{1, 1, 0},      {1, 200, 5},   {200, 1, 5},   {64, 64, 40}, {65, 129, 41},
              {150, 140, 30}, {192, 70, 60}, {70, 70, 100}, {130, 130, 0}};

START_TEST(cells_costs_and_regions_are_those_of_a_plain_array_through_any_edits)
{
    uint64_t seed = (uint64_t)_i + 1;
    plain_map plain = scatter_walls(&seed, shapes[_i].width, shapes[_i].height, shapes[_i].percent);
    covey_map *map = plain_to_map(&plain, NULL), *next = NULL;
    for (int round = 0; round < 25; round++) {
        ck_assert(has_the_cells(map, &plain));
        ck_assert(has_the_regions(map, &plain));
        covey_map_edits pending = {.base = map};
        for (uint32_t edits = 1 + draw_below(&seed, 3); edits; edits--)
            edit_at_random(&seed, &pending, &plain);
        ck_assert(covey_map_edits_finish(&pending, &next));
        if (!next)
            continue;
        ck_assert_uint_eq(next->version, map->version + 1);
        ck_assert(differs_only_where_it_says(next, map));
        covey_map_release(map, NULL);
        map = next;
    }
    covey_map_release(map, NULL);
    free(plain.cells);
}
END_TEST

START_TEST(a_chessboard_has_a_region_for_each_open_square)
{
    uint8_t cells[130 * 66];
    for (size_t i = 0; i < sizeof cells; i++)
        cells[i] = (i % 130 + i / 130) % 2 ? COVEY_WALL + 1 : 1;
    plain_map plain = {130, 66, cells};
    covey_map *map = plain_to_map(&plain, NULL);
    ck_assert(has_the_regions(map, &plain));
    ck_assert_uint_eq(covey_map_region(map, -1, 0), 0);
    covey_map_release(map, NULL);
}
END_TEST

START_TEST(a_version_shares_the_chunks_that_are_as_they_were_and_leaves_the_old_one_alone)
{
    covey_map *first = covey_map_new(NULL, 192, 64, NULL);
    covey_map *second =
        map_after_edit(first, (covey_edit){70, 3, 2, 5, .action = COVEY_EDIT_BLOCK});
    covey_map *third = map_after_edit(
        second, (covey_edit){0, 0, UINT32_MAX, UINT32_MAX, .action = COVEY_EDIT_OPEN});
    ck_assert(first->chunks[0] == third->chunks[0] && first->chunks[2] == third->chunks[2]);
    const covey_rectangle *changed = &third->changed;
    ck_assert(changed->x == 70 && changed->y == 3 && changed->width == 2 && changed->height == 5);
    ck_assert(covey_map_is_open(first, 70, 3) && !covey_map_is_open(second, 70, 3));
    ck_assert_ptr_null(map_after_edit(third, (covey_edit){0, 0, 9, 9, .action = COVEY_EDIT_OPEN}));
    ck_assert_uint_ne(first->digest, third->digest);
    covey_map_release(first, NULL);
    covey_map_release(second, NULL);
    ck_assert(covey_map_is_open(third, 0, 0));
    covey_map_release(third, NULL);
}
END_TEST

START_TEST(the_digest_tells_which_chunk_has_a_wall)
{
    covey_map *open = covey_map_new(NULL, 128, 64, NULL);
    covey_map *west = map_after_edit(open, (covey_edit){1, 1, 1, 1, .action = COVEY_EDIT_BLOCK});
    covey_map *east = map_after_edit(open, (covey_edit){65, 1, 1, 1, .action = COVEY_EDIT_BLOCK});
    ck_assert_uint_ne(west->digest, east->digest);
    covey_map_release(open, NULL);
    covey_map_release(west, NULL);
    covey_map_release(east, NULL);
}
END_TEST

START_TEST(a_saved_map_loads_as_it_was_and_a_damaged_one_is_refused)
{
    covey_map *first = covey_map_new(NULL, 70, 3, NULL);
    covey_map *map = map_after_edit(first, (covey_edit){60, 1, 8, 1, COVEY_EDIT_COST, .cost = 9});
    unsigned char bytes[1000];
    size_t size = covey_map_blob.save(map, bytes);
    ck_assert_uint_eq(covey_map_blob.save(map, NULL), size);
    void *object = NULL;
    ck_assert_int_eq(covey_map_blob.load(&object, bytes, size, NULL, NULL), COVEY_OK);
    const covey_map *loaded = object;
    ck_assert(loaded->digest == map->digest && loaded->version == 1 && loaded->changed.x == 60);
    ck_assert_uint_eq(covey_map_cell(loaded, 67, 1), 9);
    covey_map_release(loaded, NULL);

    for (size_t shorter = 0; shorter < size; shorter++)
        ck_assert_int_eq(covey_map_blob.load(&object, bytes, shorter, NULL, NULL),
                         COVEY_ERROR_INPUT);
    bytes[size - 1] = COVEY_WALL;
    ck_assert_int_eq(covey_map_blob.load(&object, bytes, size, NULL, NULL), COVEY_ERROR_INPUT);
    covey_map_release(first, NULL);
    covey_map_release(map, NULL);
}
END_TEST

void add_map_tests(TCase *tests)
{
    tcase_add_loop_test(tests, cells_costs_and_regions_are_those_of_a_plain_array_through_any_edits,
                        0, COVEY_COUNT(shapes));
    tcase_add_test(tests, a_chessboard_has_a_region_for_each_open_square);
    tcase_add_test(tests,
                   a_version_shares_the_chunks_that_are_as_they_were_and_leaves_the_old_one_alone);
    tcase_add_test(tests, the_digest_tells_which_chunk_has_a_wall);
    tcase_add_test(tests, a_saved_map_loads_as_it_was_and_a_damaged_one_is_refused);
}
