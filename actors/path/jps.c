/* Jump point search. Of the many equally cheap paths across a uniform map, it follows only those
 * that take their diagonal steps first, or with four neighbours their vertical steps. Those steps
 * are called a sweep. Such a path is a sweep, then a straight run to a jump point beside a corner,
 * then another sweep, and so on.
 *
 * Where areas of different costs meet, jumps end at the boundary, which is crossed one step at a
 * time. */
#include "actors/path/search.h"

/* After this many steps a sweep is put on the open list, so that a short search never crosses a
 * large open area. */
#define MAX_SWEEP 64

/* Jumps can reach one cell at very different costs. Their low 32 bits compare correctly only while
 * estimates stay below this. */
#define MAX_ESTIMATE (UINT64_C(1) << 30)

_Static_assert(2 * (COVEY_DIAGONAL_STEP * MAX_SWEEP + COVEY_STRAIGHT_STEP * COVEY_MAX_MAP_SIDE) <
                   COVEY_OPEN_LIST_SPAN,
               "a jump must land within the open list's span");

/* A run over expensive ground is cut short at this cost, and put on the open list. */
#define MAX_RUN_COST (1U << 23)

_Static_assert(2 * (2 * COVEY_MAX_COST * COVEY_DIAGONAL_STEP * MAX_SWEEP + MAX_RUN_COST) <
                   COVEY_OPEN_LIST_SPAN,
               "so must a jump over the most expensive ground");

/* ---- Straight runs ---- */

/* Returns how many steps a straight run takes to a jump point or the goal, or 0 if it meets a wall
 * first. */
INLINE int32_t scan(const covey_bit_grid *grid, int32_t x, int32_t y, int32_t dx, int32_t dy)
{
    const covey_scan_axis *axis = dx ? &grid->rows : &grid->columns;
    int32_t bit = dx ? covey_plane_bit(axis->shape, x, y) : covey_plane_bit(axis->shape, y, x);
    int32_t stop = dx + dy > 0 ? covey_plane_next(axis->forward_stops, bit, 0)
                               : covey_plane_previous(axis->backward_stops, bit, 0);
    return (stop - bit) * (dx + dy) & -(int32_t)covey_plane_has(axis->clear, stop);
}

INLINE void end_run(covey_path_search *search, covey_path_node from, int32_t dx, int32_t dy,
                    int32_t steps)
{
    if (!steps)
        return;
    uint32_t step = search->weight * COVEY_STRAIGHT_STEP;
    if ((uint32_t)steps * step > MAX_RUN_COST)
        steps = (int32_t)(MAX_RUN_COST / step);
    covey_path_search_relax(search, from.x + dx * steps, from.y + dy * steps,
                            from.cost + (uint32_t)steps * step, COVEY_HEADING(dx, dy));
}

INLINE void run(covey_path_search *search, covey_path_node from, int32_t dx, int32_t dy)
{
    end_run(search, from, dx, dy, scan(search->grid, from.x, from.y, dx, dy));
}

/* ---- Sweeps ---- */

INLINE bool can_step(const covey_scan_axis *rows, covey_path_node at, int32_t dx, int32_t dy)
{
    int32_t bit = covey_plane_bit(rows->shape, at.x, at.y), beyond = bit + dy * rows->shape.stride;
    if (!dx)
        return covey_plane_has(rows->clear, beyond);
    uint64_t square = covey_plane_peek(rows->clear, bit - (dx < 0)) &
                      covey_plane_peek(rows->clear, beyond - (dx < 0));
    return (square & 3) == 3;
}

/* Counts the lines before the next one that has a jump point. The count may fall short. */
INLINE int32_t empty_lines(const covey_scan_axis *axis, int32_t line, int32_t direction)
{
    return covey_plane_streak(axis->has_jump_points, covey_scan_axis_line_bit(line), direction, 0);
}

/* Counts the cells before the next wall. The count may fall short. */
INLINE int32_t clear_cells(const covey_scan_axis *axis, int32_t along, int32_t line,
                           int32_t direction)
{
    return covey_plane_streak(axis->clear, covey_plane_bit(axis->shape, along, line), direction,
                              UINT64_MAX);
}

/* Returns how many steps a sweep can take at once, given that it can take one. No run finds
 * anything from a cell whose row and column have no jump points. A wall cannot jut into a square of
 * such cells either, since its corner would make a jump point. So the sweep gets as far as the runs
 * along the square's two near sides do. */
INLINE int32_t stride_of(const covey_bit_grid *grid, covey_path_node at, int32_t dx, int32_t dy)
{
    if (covey_scan_axis_has_jump_point(&grid->rows, at.y + dy) ||
        (dx && covey_scan_axis_has_jump_point(&grid->columns, at.x + dx)))
        return 1;
    int32_t steps = covey_min_i32(empty_lines(&grid->rows, at.y, dy) + 1,
                                  clear_cells(&grid->columns, at.y, at.x, dy));
    if (dx)
        steps = covey_min_i32(steps, covey_min_i32(empty_lines(&grid->columns, at.x, dx) + 1,
                                                   clear_cells(&grid->rows, at.x, at.y, dx)));
    return steps;
}

/* Returns how many steps a sweep takes before it queues the cell that it is on, which may be the
 * goal. */
INLINE int32_t sweep_length(const covey_path_search *search, covey_path_node at, int32_t dx,
                            int32_t dy)
{
    int32_t steps = ((int32_t)covey_cell_y(search->goal) - at.y) * dy;
    bool meets = at.x + dx * steps == (int32_t)covey_cell_x(search->goal);
    return meets && steps > 0 && steps < MAX_SWEEP ? steps : MAX_SWEEP;
}

/* The kinds of grid. Each has its own copy of the sweep's loop. */
typedef enum grid_kind {
    PLAIN,
    SPARSE,
    WITH_BOUNDARIES
} grid_kind;

/* Steps diagonally and runs along both axes from each cell or, if `dx` is 0, steps vertically and
 * runs both east and west. A cell from which a run finds something is expanded on the spot. */
INLINE void sweep_with(covey_path_search *search, covey_path_node at, int32_t dx, int32_t dy,
                       grid_kind kind)
{
    const covey_bit_grid grid = *search->grid;
    uint32_t step = (kind == WITH_BOUNDARIES ? search->weight : 1) *
                    (dx ? COVEY_DIAGONAL_STEP : COVEY_STRAIGHT_STEP);
    int32_t first_dx = dx ? dx : 1, second_dx = dx ? 0 : -1, second_dy = dx ? dy : 0;
    for (int32_t left = sweep_length(search, at, dx, dy); can_step(&grid.rows, at, dx, dy);) {
        int32_t steps = kind == SPARSE ? covey_min_i32(stride_of(&grid, at, dx, dy), left) : 1;
        at.x += dx * steps;
        at.y += dy * steps;
        at.cost += (uint32_t)steps * step;
        left -= steps;
        if (!left ||
            (kind == WITH_BOUNDARIES && covey_bit_grid_may_be_boundary(&grid, at.x, at.y))) {
            covey_path_search_relax(search, at.x, at.y, at.cost, COVEY_HEADING(dx, dy));
            return;
        }
        int32_t first = scan(&grid, at.x, at.y, first_dx, 0);
        int32_t second = scan(&grid, at.x, at.y, second_dx, second_dy);
        if (!(first | second))
            continue;
        if (!covey_node_pool_improve(&search->nodes, at.x, at.y, at.cost, COVEY_HEADING(dx, dy)))
            return;
        end_run(search, at, first_dx, 0, first);
        end_run(search, at, second_dx, second_dy, second);
    }
}

/* Each direction has a single out-of-line copy of the loop, so that the code fits the caches. */
#define SWEEP(name, dx, dy)                                                                        \
    static __attribute__((noinline)) void name(covey_path_search *search, covey_path_node at)      \
    {                                                                                              \
        if (search->grid->is_sparse)                                                               \
            sweep_with(search, at, dx, dy, SPARSE);                                                \
        else if (search->grid->has_boundaries)                                                     \
            sweep_with(search, at, dx, dy, WITH_BOUNDARIES);                                       \
        else                                                                                       \
            sweep_with(search, at, dx, dy, PLAIN);                                                 \
    }
SWEEP(sweep_north_west, -1, -1)
SWEEP(sweep_north, 0, -1)
SWEEP(sweep_north_east, 1, -1)
SWEEP(sweep_south_west, -1, 1)
SWEEP(sweep_south, 0, 1)
SWEEP(sweep_south_east, 1, 1)

INLINE void sweep(covey_path_search *search, covey_path_node at, int32_t dx, int32_t dy)
{
    static void (*const sweeps[2][3])(covey_path_search *, covey_path_node) = {
        {sweep_north_west, sweep_north, sweep_north_east},
        {sweep_south_west, sweep_south, sweep_south_east}};
    sweeps[dy > 0][dx + 1](search, at);
}

/* ---- Expanding a jump point ---- */

/* Whether a run along (dx, dy) has just passed a corner on the side (sx, sy). */
INLINE bool has_forced_neighbour(const covey_bit_grid *grid, covey_path_node at, int32_t dx,
                                 int32_t dy, int32_t sx, int32_t sy)
{
    return covey_bit_grid_is_clear(grid, at.x + sx, at.y + sy) >
           covey_bit_grid_is_clear(grid, at.x + sx - dx, at.y + sy - dy);
}

INLINE void turn(covey_path_search *search, covey_path_node at, int32_t dx, int32_t dy, int32_t sx,
                 int32_t sy)
{
    if (!has_forced_neighbour(search->grid, at, dx, dy, sx, sy))
        return;
    run(search, at, sx, sy);
    sweep(search, at, dx + sx, dy + sy);
}

INLINE void expand(covey_path_search *search, covey_path_node at, int32_t dx, int32_t dy)
{
    if (dx && dy) {
        run(search, at, dx, 0);
        run(search, at, 0, dy);
        sweep(search, at, dx, dy);
    } else {
        run(search, at, dx, dy);
        turn(search, at, dx, dy, dy, dx);
        turn(search, at, dx, dy, -dy, -dx);
    }
}

static void expand_start(covey_path_search *search, covey_path_node at)
{
    for (int32_t side = -1; side <= 1; side += 2) {
        run(search, at, side, 0);
        run(search, at, 0, side);
        sweep(search, at, side, -1);
        sweep(search, at, side, 1);
    }
}

INLINE void expand_among_eight(covey_path_search *search, covey_path_node at)
{
    /* clang-format off */
    switch (at.heading) {
    case COVEY_HEADING(1, 0):   expand(search, at, 1, 0);   break;
    case COVEY_HEADING(-1, 0):  expand(search, at, -1, 0);  break;
    case COVEY_HEADING(0, 1):   expand(search, at, 0, 1);   break;
    case COVEY_HEADING(0, -1):  expand(search, at, 0, -1);  break;
    case COVEY_HEADING(1, 1):   expand(search, at, 1, 1);   break;
    case COVEY_HEADING(-1, 1):  expand(search, at, -1, 1);  break;
    case COVEY_HEADING(1, -1):  expand(search, at, 1, -1);  break;
    case COVEY_HEADING(-1, -1): expand(search, at, -1, -1); break;
    default:                    expand_start(search, at);
    }
    /* clang-format on */
}

static void expand_among_four(covey_path_search *search, covey_path_node at)
{
    int32_t dx = at.heading % 3 - 1, dy = at.heading / 3 - 1;
    if (dx >= 0)
        run(search, at, 1, 0);
    if (dx <= 0)
        run(search, at, -1, 0);
    for (int32_t side = -1; side <= 1; side += 2)
        if (dx ? has_forced_neighbour(search->grid, at, dx, 0, 0, side) : dy != -side)
            sweep(search, at, 0, side);
}

bool covey_path_search_jps(covey_path_search *search)
{
    int32_t x = (int32_t)covey_cell_x(search->goal), y = (int32_t)covey_cell_y(search->goal);
    uint32_t old_bits = covey_bit_grid_pin(search->grid, x, y);
    search->weight = 1;
    for (covey_path_node at;
         search->open_list.window < MAX_ESTIMATE && covey_path_search_next(search, &at);) {
        if (search->grid->has_boundaries)
            search->weight = 2U * covey_map_cell(search->grid->map, at.x, at.y);
        if (search->grid->has_boundaries &&
            covey_bit_grid_may_be_boundary(search->grid, at.x, at.y))
            covey_path_search_expand(search, at);
        else if (search->diagonals)
            expand_among_eight(search, at);
        else
            expand_among_four(search, at);
    }
    covey_bit_grid_unpin(search->grid, x, y, old_bits);
    return search->open_list.window < MAX_ESTIMATE;
}
