/* Where walls stop boids (covey_move_among_walls, at the end), and how a boid gets out of a wall
 * that has been built on top of it. */
#include "actors/boid/walls.h"

#include <math.h>

#include "actors/map/occlusion.h"

/* Returns a position's column or row. Whatever the position is, the result is from -1 to
 * COVEY_MAX_MAP_SIDE. */
static int32_t cell_along(const covey_placed_map *placed, double position)
{
    double cell = position / placed->cell_size;
    if (!(cell >= 0))
        return -1;
    return cell < COVEY_MAX_MAP_SIDE ? (int32_t)cell : COVEY_MAX_MAP_SIDE;
}

static uint32_t within(int32_t cell, uint32_t count)
{
    if (cell < 0)
        return 0;
    return (uint32_t)cell < count ? (uint32_t)cell : count - 1;
}

uint32_t covey_placed_map_cell(const covey_placed_map *placed, double x, double y)
{
    return covey_cell_word(within(cell_along(placed, x), placed->map->width),
                           within(cell_along(placed, y), placed->map->height));
}

bool covey_placed_map_is_open(const covey_placed_map *placed, double x, double y)
{
    return covey_map_is_open(placed->map, cell_along(placed, x), cell_along(placed, y));
}

/* ---- Getting out of a wall ---- */

/* The search for the open cell whose centre is nearest to a point. */
typedef struct nearest_search {
    const covey_placed_map *placed;
    double x, y;
    double squared;
    uint32_t cell;
} nearest_search;

/* Ties go to the lowest y and then x, which is the lowest cell word. */
static void consider(nearest_search *best, uint32_t x, uint32_t y)
{
    double across = covey_placed_map_centre(best->placed, x) - best->x;
    double down = covey_placed_map_centre(best->placed, y) - best->y;
    double squared = across * across + down * down;
    if (squared < best->squared ||
        (squared == best->squared && covey_cell_word(x, y) < best->cell)) {
        best->squared = squared;
        best->cell = covey_cell_word(x, y);
    }
}

/* Considers a row's first open cell on each side of a column. Returns false if the row is too far
 * away. */
static bool search_row(nearest_search *best, uint32_t column, uint32_t y)
{
    const covey_placed_map *placed = best->placed;
    double down = covey_placed_map_centre(placed, y) - best->y;
    if (y >= placed->map->height || down * down > best->squared)
        return false;
    uint32_t start = column - column % COVEY_CHUNK_SIDE;
    uint64_t onwards = UINT64_MAX << (column - start), bits = 0;
    for (uint32_t x = start; !bits && x < placed->map->width; x += COVEY_CHUNK_SIDE)
        if ((bits = covey_placed_map_row(placed, x, y) & (x == start ? onwards : UINT64_MAX)))
            consider(best, x + (uint32_t)__builtin_ctzll(bits), y);
    bits = 0;
    for (uint32_t x = start; !bits && x <= start; x -= COVEY_CHUNK_SIDE)
        if ((bits = covey_placed_map_row(placed, x, y) & (x == start ? ~onwards : UINT64_MAX)))
            consider(best, x + 63 - (uint32_t)__builtin_clzll(bits), y);
    return true;
}

uint32_t covey_placed_map_nearest_open(const covey_placed_map *placed, double x, double y)
{
    uint32_t cell = covey_placed_map_cell(placed, x, y);
    uint32_t column = covey_cell_x(cell), row = covey_cell_y(cell);
    nearest_search best = {placed, x, y, INFINITY, COVEY_NO_CELL};
    bool below = true, above = true;
    for (uint32_t gap = 0; below || above; gap++) {
        below = below && search_row(&best, column, row + gap);
        above = above && gap < row && search_row(&best, column, row - gap - 1);
    }
    return best.cell;
}

/* With COVEY_NO_CELL the boid stays where it is. */
static void put_in_cell(const covey_placed_map *placed, covey_boid *boid, uint32_t cell)
{
    if (cell == COVEY_NO_CELL)
        return;
    boid->x = covey_space_snap(placed->space, covey_placed_map_centre(placed, covey_cell_x(cell)));
    boid->y = covey_space_snap(placed->space, covey_placed_map_centre(placed, covey_cell_y(cell)));
}

covey_displacement covey_leave_new_wall(const covey_placed_map *placed, const covey_map *earlier,
                                        const covey_allocator *allocator, covey_boid *boid)
{
    const int32_t x = cell_along(placed, boid->x), y = cell_along(placed, boid->y);
    if (covey_map_is_open(placed->map, x, y) || !covey_map_is_open(earlier, x, y))
        return COVEY_NOT_DISPLACED;
    /* The nearest open cell is quick to find. If it was in sight before the edit, it is also the
     * nearest that could be walked to. */
    uint32_t cell = covey_placed_map_nearest_open(placed, boid->x, boid->y);
    const covey_map_point from = {boid->x / placed->cell_size, boid->y / placed->cell_size};
    const covey_map_point to = {covey_cell_x(cell) + 0.5, covey_cell_y(cell) + 0.5};
    const covey_breadth_first_search search = {earlier, placed->map,
                                               .from = covey_cell_word((uint32_t)x, (uint32_t)y)};
    if (cell != COVEY_NO_CELL && !covey_map_segment_is_open(earlier, from, to) &&
        !covey_map_nearest_reachable(&search, allocator, &cell))
        return COVEY_DISPLACEMENT_FAILED;
    put_in_cell(placed, boid, cell);
    return cell == COVEY_NO_CELL ? COVEY_NO_WAY_OUT : COVEY_DISPLACED;
}

/* ---- Colliding with walls ---- */

/* A step's progress along one axis. */
typedef struct axis_step {
    double from, step, to;
    int32_t cell, last_cell, direction;
} axis_step;

static axis_step plan_step(const covey_placed_map *placed, double from, double step)
{
    step = covey_space_snap(placed->space, step);
    return (axis_step){from,
                       step,
                       from + step,
                       cell_along(placed, from),
                       cell_along(placed, from + step),
                       step > 0 ? 1 : -1};
}

static double boundary_ahead(const covey_placed_map *placed, const axis_step *along)
{
    return (along->cell + (along->direction > 0)) * placed->cell_size;
}

/* Returns the fraction of the step after which the boid leaves its cell along this axis. */
static double time_to_cross(const covey_placed_map *placed, const axis_step *along)
{
    if (along->cell == along->last_cell)
        return INFINITY;
    return (boundary_ahead(placed, along) - along->from) / along->step;
}

/* Ends the step along this axis at the last position in the current cell. */
static void stop_short(const covey_placed_map *placed, axis_step *along)
{
    along->to = covey_space_snap(placed->space, boundary_ahead(placed, along));
    while (cell_along(placed, along->to) != along->cell)
        along->to -= along->direction * placed->space->quantum;
    along->last_cell = along->cell;
}

void covey_move_among_walls(const covey_placed_map *placed, double dt, covey_boid *boid)
{
    const covey_boid before = *boid;
    axis_step x = plan_step(placed, boid->x, (double)boid->vx * dt);
    axis_step y = plan_step(placed, boid->y, (double)boid->vy * dt);
    if (!covey_map_is_open(placed->map, x.cell, y.cell)) {
        put_in_cell(placed, boid, covey_placed_map_nearest_open(placed, boid->x, boid->y));
        return;
    }
    while (x.cell != x.last_cell || y.cell != y.last_cell) {
        bool across =
            y.cell == y.last_cell ||
            (x.cell != x.last_cell && time_to_cross(placed, &x) <= time_to_cross(placed, &y));
        axis_step *next = across ? &x : &y;
        if (covey_map_is_open(placed->map, x.cell + (across ? x.direction : 0),
                              y.cell + (across ? 0 : y.direction))) {
            next->cell += next->direction;
        } else {
            stop_short(placed, next);
            *(across ? &boid->vx : &boid->vy) = 0;
        }
    }
    boid->x = x.to;
    boid->y = y.to;
    /* A boid with no velocity has no heading, and without neighbours would never move again. */
    if (boid->vx == 0 && boid->vy == 0) {
        boid->vx = 0 - before.vx;
        boid->vy = 0 - before.vy;
    }
}
