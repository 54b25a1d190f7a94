/* A breadth-first search whose memory grows with its frontier, and not with the size of the map.
 *
 * On a grid without diagonals, every neighbour of a cell in one level lies in the level before or
 * the level after. So the search needs no set of visited cells beyond the previous level. */
#include "actors/map/breadth_first.h"

#include "actors/map/clearance.h"

#define SIDES 4

/* The cells that are the same number of steps from the start, in ascending order. */
typedef struct level {
    uint32_t *cells;
    size_t count, capacity;
} level;

static bool append(level *to, uint32_t cell, const covey_allocator *allocator)
{
    if (!covey_reserve(allocator, &to->cells, &to->capacity, to->count + 1, sizeof *to->cells))
        return false;
    to->cells[to->count++] = cell;
    return true;
}

/* Shifting a level by one step keeps it in order, so its neighbours are a merge of four lists.
 * `places` has the position in each list. Returns INT64_MAX after the last neighbour. */
static int64_t next_neighbour(const level *current, size_t places[SIDES])
{
    static const int64_t steps[SIDES] = {-65536, -1, 1, 65536};
    int64_t heads[SIDES], lowest = INT64_MAX;
    for (int side = 0; side < SIDES; side++) {
        heads[side] =
            places[side] < current->count ? current->cells[places[side]] + steps[side] : INT64_MAX;
        lowest = heads[side] < lowest ? heads[side] : lowest;
    }
    for (int side = 0; side < SIDES; side++)
        places[side] += heads[side] == lowest;
    return lowest;
}

static bool expand(const covey_map *map, const level *previous, const level *current, level *next,
                   const covey_allocator *allocator)
{
    size_t places[SIDES] = {0}, passed = 0;
    next->count = 0;
    for (int64_t word; (word = next_neighbour(current, places)) != INT64_MAX;) {
        const uint32_t cell = (uint32_t)word;
        if (!covey_map_is_open(map, (int32_t)covey_cell_x(cell), (int32_t)covey_cell_y(cell)))
            continue;
        while (passed < previous->count && previous->cells[passed] < cell)
            passed++;
        bool is_new = passed == previous->count || previous->cells[passed] != cell;
        if (is_new && !append(next, cell, allocator))
            return false;
    }
    return true;
}

static uint32_t best_in(const covey_breadth_first_search *search, const level *candidates)
{
    uint32_t best = COVEY_NO_CELL;
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < candidates->count; i++) {
        const uint32_t cell = candidates->cells[i];
        const int32_t x = (int32_t)covey_cell_x(cell), y = (int32_t)covey_cell_y(cell);
        const int32_t across = x - (int32_t)covey_cell_x(search->from);
        const int32_t down = y - (int32_t)covey_cell_y(search->from);
        if (across * across + down * down < least &&
            covey_map_is_clear(search->target, x, y, search->clearance)) {
            least = across * across + down * down;
            best = cell;
        }
    }
    return best;
}

bool covey_map_nearest_reachable(const covey_breadth_first_search *search,
                                 const covey_allocator *allocator, uint32_t *cell)
{
    level previous = {0}, current = {0}, spare = {0};
    bool has_memory = append(&current, search->from, allocator);
    *cell = COVEY_NO_CELL;
    while (has_memory && current.count && (*cell = best_in(search, &current)) == COVEY_NO_CELL) {
        level next = spare;
        has_memory = expand(search->walkable, &previous, &current, &next, allocator);
        spare = previous;
        previous = current;
        current = next;
    }
    covey_release(allocator, previous.cells);
    covey_release(allocator, current.cells);
    covey_release(allocator, spare.cells);
    return has_memory;
}
