#include "actors/boid/walls.h"

#include <math.h>

#include "actors/map/occlusion.h"

/* From -1 to one past the last that a map can have, whatever the position is. */
static int32_t cell_along(const covey_placed_map *ground, double position)
{
    double cell = position / ground->cell_size;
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

uint32_t covey_placed_map_cell(const covey_placed_map *ground, double x, double y)
{
    return covey_cell_word(within(cell_along(ground, x), ground->map->width),
                           within(cell_along(ground, y), ground->map->height));
}

bool covey_placed_map_is_open(const covey_placed_map *ground, double x, double y)
{
    return covey_map_is_open(ground->map, cell_along(ground, x), cell_along(ground, y));
}

/* The search for the open cell whose centre is nearest to a point. */
typedef struct refuge {
    const covey_placed_map *ground;
    double x, y;
    double squared;
    uint32_t cell;
} refuge;

/* Ties go to the lowest y and then x, which is the lowest cell word. */
static void consider(refuge *best, uint32_t x, uint32_t y)
{
    double across = covey_placed_map_centre(best->ground, x) - best->x;
    double down = covey_placed_map_centre(best->ground, y) - best->y;
    double squared = across * across + down * down;
    if (squared < best->squared ||
        (squared == best->squared && covey_cell_word(x, y) < best->cell)) {
        best->squared = squared;
        best->cell = covey_cell_word(x, y);
    }
}

/* Considers a row's first open cell on each side of a column. False if the row is too far away. */
static bool search_row(refuge *best, uint32_t column, uint32_t y)
{
    const covey_placed_map *ground = best->ground;
    double down = covey_placed_map_centre(ground, y) - best->y;
    if (y >= ground->map->height || down * down > best->squared)
        return false;
    uint32_t start = column - column % COVEY_CHUNK_SIDE;
    uint64_t onwards = UINT64_MAX << (column - start), bits = 0;
    for (uint32_t x = start; !bits && x < ground->map->width; x += COVEY_CHUNK_SIDE)
        if ((bits = covey_placed_map_row(ground, x, y) & (x == start ? onwards : UINT64_MAX)))
            consider(best, x + (uint32_t)__builtin_ctzll(bits), y);
    bits = 0;
    for (uint32_t x = start; !bits && x <= start; x -= COVEY_CHUNK_SIDE)
        if ((bits = covey_placed_map_row(ground, x, y) & (x == start ? ~onwards : UINT64_MAX)))
            consider(best, x + 63 - (uint32_t)__builtin_clzll(bits), y);
    return true;
}

uint32_t covey_placed_map_nearest_open(const covey_placed_map *ground, double x, double y)
{
    uint32_t cell = covey_placed_map_cell(ground, x, y);
    uint32_t column = covey_cell_x(cell), row = covey_cell_y(cell);
    refuge best = {ground, x, y, INFINITY, COVEY_NO_CELL};
    bool below = true, above = true;
    for (uint32_t gap = 0; below || above; gap++) {
        below = below && search_row(&best, column, row + gap);
        above = above && gap < row && search_row(&best, column, row - gap - 1);
    }
    return best.cell;
}

/* With COVEY_NO_CELL the boid stays where it is. */
static void put_in_cell(const covey_placed_map *ground, covey_boid *boid, uint32_t cell)
{
    if (cell == COVEY_NO_CELL)
        return;
    boid->x = covey_space_snap(ground->space, covey_placed_map_centre(ground, covey_cell_x(cell)));
    boid->y = covey_space_snap(ground->space, covey_placed_map_centre(ground, covey_cell_y(cell)));
}

covey_displacement covey_leave_new_wall(const covey_placed_map *ground, const covey_map *earlier,
                                        const covey_allocator *allocator, covey_boid *boid)
{
    const int32_t x = cell_along(ground, boid->x), y = cell_along(ground, boid->y);
    if (covey_map_is_open(ground->map, x, y) || !covey_map_is_open(earlier, x, y))
        return COVEY_NOT_DISPLACED;
    /* The nearest open cell is quick to find, and is the nearest on foot too if it was in sight. */
    uint32_t cell = covey_placed_map_nearest_open(ground, boid->x, boid->y);
    const covey_map_point from = {boid->x / ground->cell_size, boid->y / ground->cell_size};
    const covey_map_point to = {covey_cell_x(cell) + 0.5, covey_cell_y(cell) + 0.5};
    const covey_breadth_first_search search = {earlier, ground->map,
                                               .from = covey_cell_word((uint32_t)x, (uint32_t)y)};
    if (cell != COVEY_NO_CELL && !covey_map_segment_is_open(earlier, from, to) &&
        !covey_map_nearest_reachable(&search, allocator, &cell))
        return COVEY_DISPLACEMENT_FAILED;
    put_in_cell(ground, boid, cell);
    return cell == COVEY_NO_CELL ? COVEY_NO_WAY_OUT : COVEY_DISPLACED;
}

/* A step's progress along one axis. */
typedef struct leg {
    double from, step, to;
    int32_t cell, last_cell, direction;
} leg;

static leg plan_leg(const covey_placed_map *ground, double from, double step)
{
    step = covey_space_snap(ground->space, step);
    return (leg){from,
                 step,
                 from + step,
                 cell_along(ground, from),
                 cell_along(ground, from + step),
                 step > 0 ? 1 : -1};
}

static double boundary_ahead(const covey_placed_map *ground, const leg *along)
{
    return (along->cell + (along->direction > 0)) * ground->cell_size;
}

/* The share of the step after which it leaves its cell. */
static double time_to_cross(const covey_placed_map *ground, const leg *along)
{
    if (along->cell == along->last_cell)
        return INFINITY;
    return (boundary_ahead(ground, along) - along->from) / along->step;
}

/* Ends the leg at the last position in its cell. */
static void stop_short(const covey_placed_map *ground, leg *along)
{
    along->to = covey_space_snap(ground->space, boundary_ahead(ground, along));
    while (cell_along(ground, along->to) != along->cell)
        along->to -= along->direction * ground->space->quantum;
    along->last_cell = along->cell;
}

void covey_move_among_walls(const covey_placed_map *ground, double dt, covey_boid *boid)
{
    const covey_boid before = *boid;
    leg x = plan_leg(ground, boid->x, (double)boid->vx * dt);
    leg y = plan_leg(ground, boid->y, (double)boid->vy * dt);
    if (!covey_map_is_open(ground->map, x.cell, y.cell)) {
        put_in_cell(ground, boid, covey_placed_map_nearest_open(ground, boid->x, boid->y));
        return;
    }
    while (x.cell != x.last_cell || y.cell != y.last_cell) {
        bool across =
            y.cell == y.last_cell ||
            (x.cell != x.last_cell && time_to_cross(ground, &x) <= time_to_cross(ground, &y));
        leg *next = across ? &x : &y;
        if (covey_map_is_open(ground->map, x.cell + (across ? x.direction : 0),
                              y.cell + (across ? 0 : y.direction))) {
            next->cell += next->direction;
        } else {
            stop_short(ground, next);
            *(across ? &boid->vx : &boid->vy) = 0;
        }
    }
    boid->x = x.to;
    boid->y = y.to;
    /* With no velocity it would have no heading, and alone it would never move again. */
    if (boid->vx == 0 && boid->vy == 0) {
        boid->vx = 0 - before.vx;
        boid->vy = 0 - before.vy;
    }
}
