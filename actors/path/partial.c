/* Partial paths. This finds how near to the goal a path can get, and then searches for a path to
 * each reachable cell at that distance. */
#include "actors/path/search.h"

#include <math.h>

/* The map's regions are tried within this many cells of the goal, before resorting to a flood fill
 * from the start. */
#define NEARBY 12

#define NOWHERE INT64_MAX

typedef struct partial_search {
    covey_path_search *search;
    covey_reachable *reach;
    uint32_t from;
    int32_t x, y;    /* the goal */
    uint32_t region; /* the start's region, or 0 if `reach` has been filled */
    int64_t nearest; /* the squared distance of the nearest reachable cells */
} partial_search;

static bool can_reach(const partial_search *partial, int32_t x, int32_t y)
{
    const covey_bit_grid *grid = partial->search->grid;
    if (!covey_map_is_open(grid->map, x, y))
        return false;
    return partial->region
               ? covey_map_region(grid->map, x, y) == partial->region
               : covey_plane_has(partial->reach->plane, covey_plane_bit(grid->rows.shape, x, y));
}

/* Regions ignore clearance, so this works only when the clearance is 0. */
static void try_nearby(partial_search *partial)
{
    partial->region = covey_map_region_of(partial->search->grid->map, partial->from);
    for (int32_t dy = -NEARBY; dy <= NEARBY; dy++)
        for (int32_t dx = -NEARBY; dx <= NEARBY; dx++) {
            int32_t square = dx * dx + dy * dy;
            if (square <= NEARBY * NEARBY && square < partial->nearest &&
                can_reach(partial, partial->x + dx, partial->y + dy))
                partial->nearest = square;
        }
}

/* Queues one cell from each unfilled stretch of clear cells, among the `count` from `bit` on. */
static void seed(partial_search *partial, int32_t bit, int32_t count)
{
    uint64_t fresh = covey_plane_read(partial->search->grid->rows.clear, bit) &
                     ~covey_plane_read(partial->reach->plane, bit) & UINT64_MAX >> (64 - count);
    for (uint64_t firsts = fresh & ~(fresh << 1); firsts; firsts &= firsts - 1)
        covey_open_list_push(&partial->search->open_list, 0, 0,
                             (uint32_t)(bit + __builtin_ctzll(firsts)));
}

static int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* Fills the whole stretch of clear cells around a bit. */
static void fill_stretch(partial_search *partial, int32_t bit)
{
    const covey_scan_axis *rows = &partial->search->grid->rows;
    covey_reachable *reach = partial->reach;
    int32_t first = covey_plane_previous(rows->clear, bit, UINT64_MAX) + 1;
    int32_t end = covey_plane_next(rows->clear, bit, UINT64_MAX);
    for (bit = first; bit < end; bit += 64) {
        int32_t count = clamp(end - bit, 1, 64);
        covey_plane_write(reach->plane, bit, count, UINT64_MAX);
        seed(partial, bit - rows->shape.stride, count);
        seed(partial, bit + rows->shape.stride, count);
    }
    reach->first_byte = clamp(first / 8, 0, reach->first_byte);
    reach->end_byte = clamp(end / 8 + 1, reach->end_byte, INT32_MAX);

    int32_t x = (first - rows->shape.origin) % rows->shape.stride;
    int64_t dy = (first - rows->shape.origin) / rows->shape.stride - partial->y;
    int64_t dx = clamp(partial->x, x, x + end - first - 1) - partial->x;
    if (dx * dx + dy * dy < partial->nearest)
        partial->nearest = dx * dx + dy * dy;
}

/* A scanline flood fill. A diagonal step connects nothing that straight steps do not, so the same
 * fill serves for 4 neighbours and for 8. The open list, with every estimate 0, is its stack. */
static void fill(partial_search *partial)
{
    covey_path_search *search = partial->search;
    covey_reachable *reach = partial->reach;
    int32_t start = covey_plane_bit(search->grid->rows.shape, (int32_t)covey_cell_x(partial->from),
                                    (int32_t)covey_cell_y(partial->from));
    memset(reach->plane + reach->first_byte, 0, (size_t)(reach->end_byte - reach->first_byte));
    reach->first_byte = reach->end_byte = start / 8;
    partial->region = 0;
    covey_open_list_reset(&search->open_list, 0, search->allocator);
    fill_stretch(partial, start);
    for (covey_open_list_entry entry; covey_open_list_pop(&search->open_list, &entry) &&
                                      covey_path_search_should_continue(search);)
        if (!covey_plane_has(reach->plane, (int32_t)entry.cell))
            fill_stretch(partial, (int32_t)entry.cell);
    search->abandoned |= search->open_list.out_of_memory;
}

/* Returns the square root, rounded down. It is exact, since sqrt is correctly rounded and the
 * square is far below 2^52. */
static int32_t root_of(int64_t square)
{
    return (int32_t)sqrt((double)square);
}

typedef struct end_cell {
    uint32_t cell;
    uint64_t cost;
} end_cell;

static void try_end_cell(const partial_search *partial, int32_t x, int32_t y, end_cell *best)
{
    covey_path_search *search = partial->search;
    uint32_t cell = covey_cell_word((uint32_t)x, (uint32_t)y);
    if (can_reach(partial, x, y) &&
        covey_path_search_least_cost(search, partial->from, cell) < best->cost &&
        covey_path_search_run(search, partial->from, cell) && search->cost < best->cost)
        *best = (end_cell){cell, search->cost};
}

/* Tries the cells at the nearest distance, by y and then x. */
static uint32_t choose_end_cell(const partial_search *partial)
{
    end_cell best = {partial->from, UINT64_MAX};
    int32_t radius = root_of(partial->nearest);
    int32_t last = clamp(partial->y + radius, 0, (int32_t)partial->search->grid->map->height - 1);
    for (int32_t y = clamp(partial->y - radius, 0, last); y <= last && !partial->search->abandoned;
         y++) {
        int64_t rest = partial->nearest - (int64_t)(y - partial->y) * (y - partial->y);
        int32_t dx = root_of(rest);
        if ((int64_t)dx * dx != rest)
            continue;
        try_end_cell(partial, partial->x - dx, y, &best);
        if (dx)
            try_end_cell(partial, partial->x + dx, y, &best);
    }
    return best.cell;
}

bool covey_path_search_partial(covey_path_search *search, covey_reachable *reach, uint32_t from,
                               uint32_t to)
{
    partial_search partial = {
        search, reach, from, (int32_t)covey_cell_x(to), (int32_t)covey_cell_y(to), 0, NOWHERE};
    if (!search->grid->clearance)
        try_nearby(&partial);
    if (partial.nearest == NOWHERE)
        fill(&partial);
    if (search->abandoned)
        return false;
    uint32_t end = choose_end_cell(&partial);
    return !search->abandoned && (search->goal == end || covey_path_search_run(search, from, end));
}
