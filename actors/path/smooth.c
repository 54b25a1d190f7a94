/* Smoothing replaces a path by fewer cells, joined by straight lines between their centres. It is
 * greedy: from each corner, a line replaces as many steps as it can. */
#include "actors/path/search.h"

#include <math.h>

/* This tolerance lets a line replace the steps that lie along it, whatever the rounding. */
#define ROUNDING (1 + 1e-11)

typedef struct line {
    int32_t x, y;         /* where it starts */
    int32_t dx, dy;       /* 1 or -1 */
    int64_t across, down; /* how many cells it moves on each axis */
} line;

static line line_between(uint32_t from, uint32_t to)
{
    int32_t x = (int32_t)covey_cell_x(from), y = (int32_t)covey_cell_y(from);
    int32_t across = (int32_t)covey_cell_x(to) - x, down = (int32_t)covey_cell_y(to) - y;
    return (line){x, y, across < 0 ? -1 : 1, down < 0 ? -1 : 1, abs(across), abs(down)};
}

static double length_of(line way)
{
    return sqrt((double)(way.across * way.across + way.down * way.down));
}

/* Returns the mean cost along a line, or infinity if it touches a cell that is not clear. Time runs
 * from 0 to `end` along the line, in units that make every crossing of a cell's side a whole
 * number. */
INLINE double mean_cost(const covey_bit_grid *grid, line way, bool uniform)
{
    int64_t half_x = way.down ? way.down : 1, half_y = way.across ? way.across : 1;
    int64_t end = 2 * half_x * half_y, now = 0, sum = 0;
    int64_t next_x = way.across ? half_x : end, next_y = way.down ? half_y : end;
    for (;;) {
        int64_t next = next_x < next_y ? next_x : next_y;
        if (!uniform)
            sum += ((next < end ? next : end) - now) * covey_map_cell(grid->map, way.x, way.y);
        if (next >= end)
            return uniform ? grid->map->least_cost : (double)sum / (double)end;
        now = next;
        bool moves_x = next_x == now, moves_y = next_y == now;
        if (next_x == next_y && !(covey_bit_grid_is_clear(grid, way.x + way.dx, way.y) &&
                                  covey_bit_grid_is_clear(grid, way.x, way.y + way.dy)))
            return INFINITY;
        way.x += moves_x * way.dx;
        way.y += moves_y * way.dy;
        next_x += moves_x * (2 * half_x);
        next_y += moves_y * (2 * half_y);
        if (!covey_bit_grid_is_clear(grid, way.x, way.y))
            return INFINITY;
    }
}

static bool is_uniform(const covey_bit_grid *grid)
{
    return grid->map->least_cost == grid->map->most_cost;
}

/* Returns infinity if the line cannot be used. */
static double line_cost(const covey_bit_grid *grid, uint32_t from, uint32_t to)
{
    line way = line_between(from, to);
    return length_of(way) *
           (is_uniform(grid) ? mean_cost(grid, way, true) : mean_cost(grid, way, false));
}

/* Returns the cost of the lines through some cells. The lines must be known to be usable. */
static double cost_through(const covey_bit_grid *grid, const uint32_t *cells, size_t count)
{
    double cost = 0;
    for (size_t i = 1; i < count; i++)
        cost += is_uniform(grid)
                    ? length_of(line_between(cells[i - 1], cells[i])) * grid->map->least_cost
                    : line_cost(grid, cells[i - 1], cells[i]);
    return cost;
}

/* Whether one line can replace the lines through `count` cells. */
static bool can_join(const covey_bit_grid *grid, const uint32_t *cells, size_t count)
{
    double cost = line_cost(grid, cells[0], cells[count - 1]);
    return cost < INFINITY &&
           (is_uniform(grid) || cost <= cost_through(grid, cells, count) * ROUNDING);
}

/* Returns how many of the next `most` steps one line can replace. Doubling and then bisecting keeps
 * the work for a long line below the square of its length. */
static size_t steps_joined(const covey_bit_grid *grid, const uint32_t *cells, size_t most)
{
    size_t good = 1, bad = most + 1;
    while (bad - good > 1) {
        size_t doubled = 2 * good < most ? 2 * good : most;
        size_t steps = bad > most ? doubled : (good + bad) / 2;
        if (can_join(grid, cells, steps + 1))
            good = steps;
        else
            bad = steps;
    }
    return good;
}

double covey_path_search_smooth(covey_path_search *search, uint32_t *cells, size_t *count)
{
    const covey_bit_grid *grid = search->grid;
    size_t kept = 1;
    for (size_t at = 0; at + 1 < *count && covey_path_search_should_continue(search);) {
        at += steps_joined(grid, cells + at, *count - 1 - at);
        cells[kept++] = cells[at];
        for (; kept >= 3 && can_join(grid, cells + kept - 3, 3); kept--)
            cells[kept - 2] = cells[kept - 1];
    }
    *count = kept;
    return cost_through(grid, cells, kept);
}
