#include "actors/path/partial.h"

#include <math.h>

/* How far around the goal to ask the regions, before filling all that the start can reach. */
#define GLANCE 12

#define NOWHERE INT64_MAX

typedef struct approach {
    covey_path_search *quest;
    covey_reachable *reach;
    uint32_t from;
    int32_t x, y;    /* the goal */
    uint32_t region; /* the start's, or 0 if `reach` says what can be reached */
    int64_t nearest; /* the squared distance of the nearest reachable cells */
} approach;

static bool can_reach(const approach *way, int32_t x, int32_t y)
{
    const covey_bit_grid *mirror = way->quest->mirror;
    if (!covey_map_is_open(mirror->map, x, y))
        return false;
    return way->region
               ? covey_map_region(mirror->map, x, y) == way->region
               : covey_plane_has(way->reach->plane, covey_plane_bit(mirror->rows.shape, x, y));
}

/* Regions know nothing of clearance, so this serves only without it. */
static void glance(approach *way)
{
    way->region = covey_map_region(way->quest->mirror->map, (int32_t)covey_cell_x(way->from),
                                   (int32_t)covey_cell_y(way->from));
    for (int32_t dy = -GLANCE; dy <= GLANCE; dy++)
        for (int32_t dx = -GLANCE; dx <= GLANCE; dx++) {
            int32_t square = dx * dx + dy * dy;
            if (square <= GLANCE * GLANCE && square < way->nearest &&
                can_reach(way, way->x + dx, way->y + dy))
                way->nearest = square;
        }
}

/* Queues a bit of each stretch of clear cells that is not yet filled, among `count` bits. */
static void seed(approach *way, int32_t bit, int32_t count)
{
    uint64_t fresh = covey_plane_read(way->quest->mirror->rows.clear, bit) &
                     ~covey_plane_read(way->reach->plane, bit) & UINT64_MAX >> (64 - count);
    for (uint64_t firsts = fresh & ~(fresh << 1); firsts; firsts &= firsts - 1)
        covey_open_list_push(&way->quest->frontier, 0, 0,
                             (uint32_t)(bit + __builtin_ctzll(firsts)));
}

static int32_t clamp(int32_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* Fills the whole stretch of clear cells around a bit. */
static void fill_stretch(approach *way, int32_t bit)
{
    const covey_scan_axis *rows = &way->quest->mirror->rows;
    covey_reachable *reach = way->reach;
    int32_t first = covey_plane_previous(rows->clear, bit, UINT64_MAX) + 1;
    int32_t end = covey_plane_next(rows->clear, bit, UINT64_MAX);
    for (bit = first; bit < end; bit += 64) {
        int32_t count = clamp(end - bit, 1, 64);
        covey_plane_write(reach->plane, bit, count, UINT64_MAX);
        seed(way, bit - rows->shape.stride, count);
        seed(way, bit + rows->shape.stride, count);
    }
    reach->first_byte = clamp(first / 8, 0, reach->first_byte);
    reach->end_byte = clamp(end / 8 + 1, reach->end_byte, INT32_MAX);

    int32_t x = (first - rows->shape.origin) % rows->shape.stride;
    int64_t dy = (first - rows->shape.origin) / rows->shape.stride - way->y;
    int64_t dx = clamp(way->x, x, x + end - first - 1) - way->x;
    if (dx * dx + dy * dy < way->nearest)
        way->nearest = dx * dx + dy * dy;
}

/* A diagonal step joins nothing that straight ones do not, so one fill serves 4 neighbours and 8.
 * The frontier, with every estimate 0, is its stack. */
static void fill(approach *way)
{
    covey_path_search *quest = way->quest;
    covey_reachable *reach = way->reach;
    int32_t start = covey_plane_bit(quest->mirror->rows.shape, (int32_t)covey_cell_x(way->from),
                                    (int32_t)covey_cell_y(way->from));
    memset(reach->plane + reach->first_byte, 0, (size_t)(reach->end_byte - reach->first_byte));
    reach->first_byte = reach->end_byte = start / 8;
    way->region = 0;
    covey_open_list_reset(&quest->frontier, 0, quest->allocator);
    fill_stretch(way, start);
    for (covey_open_list_entry entry;
         covey_open_list_pop(&quest->frontier, &entry) && covey_path_search_goes_on(quest);)
        if (!covey_plane_has(reach->plane, (int32_t)entry.cell))
            fill_stretch(way, (int32_t)entry.cell);
    quest->abandoned |= quest->frontier.starved;
}

/* Rounded down; exact, since sqrt is correctly rounded and the square is far below 2^52. */
static int32_t root_of(int64_t square)
{
    return (int32_t)sqrt((double)square);
}

typedef struct ending {
    uint32_t cell;
    uint64_t cost;
} ending;

static void try_ending(const approach *way, int32_t x, int32_t y, ending *best)
{
    covey_path_search *quest = way->quest;
    uint32_t cell = covey_cell_word((uint32_t)x, (uint32_t)y);
    if (can_reach(way, x, y) && covey_path_search_least_cost(quest, way->from, cell) < best->cost &&
        covey_path_search_run(quest, way->from, cell) && quest->cost < best->cost)
        *best = (ending){cell, quest->cost};
}

/* Tries the cells at the nearest distance, by y and then x. */
static uint32_t choose_ending(const approach *way)
{
    ending best = {way->from, UINT64_MAX};
    int32_t radius = root_of(way->nearest);
    int32_t last = clamp(way->y + radius, 0, (int32_t)way->quest->mirror->map->height - 1);
    for (int32_t y = clamp(way->y - radius, 0, last); y <= last && !way->quest->abandoned; y++) {
        int64_t rest = way->nearest - (int64_t)(y - way->y) * (y - way->y);
        int32_t dx = root_of(rest);
        if ((int64_t)dx * dx != rest)
            continue;
        try_ending(way, way->x - dx, y, &best);
        if (dx)
            try_ending(way, way->x + dx, y, &best);
    }
    return best.cell;
}

bool covey_path_search_partial(covey_path_search *quest, covey_reachable *reach, uint32_t from,
                               uint32_t to)
{
    approach way = {quest, reach,  from, (int32_t)covey_cell_x(to), (int32_t)covey_cell_y(to),
                    0,     NOWHERE};
    if (!quest->mirror->clearance)
        glance(&way);
    if (way.nearest == NOWHERE)
        fill(&way);
    if (quest->abandoned)
        return false;
    uint32_t end = choose_ending(&way);
    return !quest->abandoned && (quest->goal == end || covey_path_search_run(quest, from, end));
}
