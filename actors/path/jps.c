/* Jump point search. Of the many equal paths across a uniform map it follows only those that take
 * their diagonal steps first, or with four neighbours their vertical ones. Such a path is a sweep,
 * then a straight run to a jump point beside a corner, then another sweep.
 *
 * Where patches of different costs meet, jumps end at the seam, which is crossed a step at a time.
 */
#include "actors/path/search.h"

/* After this many steps a sweep waits its turn, so that a short search never crosses a wide plain.
 */
#define LONGEST_SWEEP 64

/* Jumps can reach one cell at very different costs, whose low bits compare rightly below this. */
#define LONGEST (UINT64_C(1) << 30)

_Static_assert(2 * (COVEY_DIAGONAL_STEP * LONGEST_SWEEP +
                    COVEY_STRAIGHT_STEP * COVEY_MAX_MAP_SIDE) <
                   COVEY_OPEN_LIST_SPAN,
               "a jump must land within the frontier");

/* A run over dear ground is cut short at this cost, and waits its turn. */
#define DEAREST_RUN (1U << 23)

_Static_assert(2 * (2 * COVEY_MAX_COST * COVEY_DIAGONAL_STEP * LONGEST_SWEEP + DEAREST_RUN) <
                   COVEY_OPEN_LIST_SPAN,
               "so must a jump over the dearest ground");

/* How many steps a straight run takes to a jump point or the goal; 0 if it meets a wall first. */
INLINE int32_t scan(const covey_bit_grid *mirror, int32_t x, int32_t y, int32_t dx, int32_t dy)
{
    const covey_scan_axis *axis = dx ? &mirror->rows : &mirror->columns;
    int32_t bit = dx ? covey_plane_bit(axis->shape, x, y) : covey_plane_bit(axis->shape, y, x);
    int32_t stop = dx + dy > 0 ? covey_plane_next(axis->forward_stops, bit, 0)
                               : covey_plane_previous(axis->backward_stops, bit, 0);
    return (stop - bit) * (dx + dy) & -(int32_t)covey_plane_has(axis->clear, stop);
}

INLINE void land(covey_path_search *quest, covey_path_node from, int32_t dx, int32_t dy,
                 int32_t steps)
{
    if (!steps)
        return;
    uint32_t step = quest->weight * COVEY_STRAIGHT_STEP;
    if ((uint32_t)steps * step > DEAREST_RUN)
        steps = (int32_t)(DEAREST_RUN / step);
    covey_path_search_relax(quest, from.x + dx * steps, from.y + dy * steps,
                            from.cost + (uint32_t)steps * step, COVEY_HEADING(dx, dy));
}

INLINE void run(covey_path_search *quest, covey_path_node from, int32_t dx, int32_t dy)
{
    land(quest, from, dx, dy, scan(quest->mirror, from.x, from.y, dx, dy));
}

INLINE bool can_step(const covey_scan_axis *rows, covey_path_node at, int32_t dx, int32_t dy)
{
    int32_t bit = covey_plane_bit(rows->shape, at.x, at.y), beyond = bit + dy * rows->shape.stride;
    if (!dx)
        return covey_plane_has(rows->clear, beyond);
    uint64_t square = covey_plane_peek(rows->clear, bit - (dx < 0)) &
                      covey_plane_peek(rows->clear, beyond - (dx < 0));
    return (square & 3) == 3;
}

/* How many lines lie before the next eventful one, or some of them. */
INLINE int32_t quiet_lines(const covey_scan_axis *axis, int32_t line, int32_t direction)
{
    return covey_plane_streak(axis->eventful, covey_scan_axis_line_bit(line), direction, 0);
}

/* How many cells lie before the next wall, or some of them. */
INLINE int32_t clear_cells(const covey_scan_axis *axis, int32_t along, int32_t line,
                           int32_t direction)
{
    return covey_plane_streak(axis->clear, covey_plane_bit(axis->shape, along, line), direction,
                              UINT64_MAX);
}

/* How many steps a sweep can take at once, given that it can take one. No run finds anything from a
 * cell on quiet lines. Nor can a wall jut into a square of them, since its corner would make a jump
 * point, so the sweep gets as far as runs along the square's two near sides do. */
INLINE int32_t stride_of(const covey_bit_grid *mirror, covey_path_node at, int32_t dx, int32_t dy)
{
    if (covey_scan_axis_has_jump_point(&mirror->rows, at.y + dy) ||
        (dx && covey_scan_axis_has_jump_point(&mirror->columns, at.x + dx)))
        return 1;
    int32_t steps = covey_min_i32(quiet_lines(&mirror->rows, at.y, dy) + 1,
                                  clear_cells(&mirror->columns, at.y, at.x, dy));
    if (dx)
        steps = covey_min_i32(steps, covey_min_i32(quiet_lines(&mirror->columns, at.x, dx) + 1,
                                                   clear_cells(&mirror->rows, at.x, at.y, dx)));
    return steps;
}

/* How many steps a sweep takes before it queues the cell that it is on, which may be the goal. */
INLINE int32_t sweep_length(const covey_path_search *quest, covey_path_node at, int32_t dx,
                            int32_t dy)
{
    int32_t steps = ((int32_t)covey_cell_y(quest->goal) - at.y) * dy;
    bool meets = at.x + dx * steps == (int32_t)covey_cell_x(quest->goal);
    return meets && steps > 0 && steps < LONGEST_SWEEP ? steps : LONGEST_SWEEP;
}

/* What a mirror is like. Each kind has its own copy of the loop. */
typedef enum ground {
    PLAIN,
    QUIET,
    PATCHY
} ground;

/* Steps diagonally and runs along both axes from each cell or, if `dx` is 0, steps vertically and
 * runs both ways across. A cell from which a run finds something is expanded on the spot. */
INLINE void sweep_with(covey_path_search *quest, covey_path_node at, int32_t dx, int32_t dy,
                       ground kind)
{
    const covey_bit_grid mirror = *quest->mirror;
    uint32_t step =
        (kind == PATCHY ? quest->weight : 1) * (dx ? COVEY_DIAGONAL_STEP : COVEY_STRAIGHT_STEP);
    int32_t first_dx = dx ? dx : 1, second_dx = dx ? 0 : -1, second_dy = dx ? dy : 0;
    for (int32_t left = sweep_length(quest, at, dx, dy); can_step(&mirror.rows, at, dx, dy);) {
        int32_t steps = kind == QUIET ? covey_min_i32(stride_of(&mirror, at, dx, dy), left) : 1;
        at.x += dx * steps;
        at.y += dy * steps;
        at.cost += (uint32_t)steps * step;
        left -= steps;
        if (!left || (kind == PATCHY && covey_bit_grid_may_be_boundary(&mirror, at.x, at.y))) {
            covey_path_search_relax(quest, at.x, at.y, at.cost, COVEY_HEADING(dx, dy));
            return;
        }
        int32_t first = scan(&mirror, at.x, at.y, first_dx, 0);
        int32_t second = scan(&mirror, at.x, at.y, second_dx, second_dy);
        if (!(first | second))
            continue;
        if (!covey_node_pool_improve(&quest->trail, at.x, at.y, at.cost, COVEY_HEADING(dx, dy)))
            return;
        land(quest, at, first_dx, 0, first);
        land(quest, at, second_dx, second_dy, second);
    }
}

/* Each direction has one copy of the loop, so that the search fits the processor's caches. */
#define SWEEP(name, dx, dy)                                                                        \
    static __attribute__((noinline)) void name(covey_path_search *quest, covey_path_node at)       \
    {                                                                                              \
        if (quest->mirror->is_quiet)                                                               \
            sweep_with(quest, at, dx, dy, QUIET);                                                  \
        else if (quest->mirror->has_seams)                                                         \
            sweep_with(quest, at, dx, dy, PATCHY);                                                 \
        else                                                                                       \
            sweep_with(quest, at, dx, dy, PLAIN);                                                  \
    }
SWEEP(sweep_north_west, -1, -1)
SWEEP(sweep_north, 0, -1)
SWEEP(sweep_north_east, 1, -1)
SWEEP(sweep_south_west, -1, 1)
SWEEP(sweep_south, 0, 1)
SWEEP(sweep_south_east, 1, 1)

INLINE void sweep(covey_path_search *quest, covey_path_node at, int32_t dx, int32_t dy)
{
    static void (*const sweeps[2][3])(covey_path_search *, covey_path_node) = {
        {sweep_north_west, sweep_north, sweep_north_east},
        {sweep_south_west, sweep_south, sweep_south_east}};
    sweeps[dy > 0][dx + 1](quest, at);
}

/* Whether a run along (dx, dy) has just passed a corner on the side (sx, sy). */
INLINE bool opens(const covey_bit_grid *mirror, covey_path_node at, int32_t dx, int32_t dy,
                  int32_t sx, int32_t sy)
{
    return covey_bit_grid_is_clear(mirror, at.x + sx, at.y + sy) >
           covey_bit_grid_is_clear(mirror, at.x + sx - dx, at.y + sy - dy);
}

INLINE void turn(covey_path_search *quest, covey_path_node at, int32_t dx, int32_t dy, int32_t sx,
                 int32_t sy)
{
    if (!opens(quest->mirror, at, dx, dy, sx, sy))
        return;
    run(quest, at, sx, sy);
    sweep(quest, at, dx + sx, dy + sy);
}

INLINE void expand(covey_path_search *quest, covey_path_node at, int32_t dx, int32_t dy)
{
    if (dx && dy) {
        run(quest, at, dx, 0);
        run(quest, at, 0, dy);
        sweep(quest, at, dx, dy);
    } else {
        run(quest, at, dx, dy);
        turn(quest, at, dx, dy, dy, dx);
        turn(quest, at, dx, dy, -dy, -dx);
    }
}

static void expand_start(covey_path_search *quest, covey_path_node at)
{
    for (int32_t side = -1; side <= 1; side += 2) {
        run(quest, at, side, 0);
        run(quest, at, 0, side);
        sweep(quest, at, side, -1);
        sweep(quest, at, side, 1);
    }
}

INLINE void expand_among_eight(covey_path_search *quest, covey_path_node at)
{
    /* clang-format off */
    switch (at.heading) {
    case COVEY_HEADING(1, 0):   expand(quest, at, 1, 0);   break;
    case COVEY_HEADING(-1, 0):  expand(quest, at, -1, 0);  break;
    case COVEY_HEADING(0, 1):   expand(quest, at, 0, 1);   break;
    case COVEY_HEADING(0, -1):  expand(quest, at, 0, -1);  break;
    case COVEY_HEADING(1, 1):   expand(quest, at, 1, 1);   break;
    case COVEY_HEADING(-1, 1):  expand(quest, at, -1, 1);  break;
    case COVEY_HEADING(1, -1):  expand(quest, at, 1, -1);  break;
    case COVEY_HEADING(-1, -1): expand(quest, at, -1, -1); break;
    default:                    expand_start(quest, at);
    }
    /* clang-format on */
}

static void expand_among_four(covey_path_search *quest, covey_path_node at)
{
    int32_t dx = at.heading % 3 - 1, dy = at.heading / 3 - 1;
    if (dx >= 0)
        run(quest, at, 1, 0);
    if (dx <= 0)
        run(quest, at, -1, 0);
    for (int32_t side = -1; side <= 1; side += 2)
        if (dx ? opens(quest->mirror, at, dx, 0, 0, side) : dy != -side)
            sweep(quest, at, 0, side);
}

bool covey_path_search_jps(covey_path_search *quest)
{
    int32_t x = (int32_t)covey_cell_x(quest->goal), y = (int32_t)covey_cell_y(quest->goal);
    uint32_t unpinned = covey_bit_grid_pin(quest->mirror, x, y);
    quest->weight = 1;
    for (covey_path_node at;
         quest->frontier.window < LONGEST && covey_path_search_next(quest, &at);) {
        if (quest->mirror->has_seams)
            quest->weight = 2U * covey_map_cell(quest->mirror->map, at.x, at.y);
        if (quest->mirror->has_seams && covey_bit_grid_may_be_boundary(quest->mirror, at.x, at.y))
            covey_path_search_expand(quest, at);
        else if (quest->diagonals)
            expand_among_eight(quest, at);
        else
            expand_among_four(quest, at);
    }
    covey_bit_grid_unpin(quest->mirror, x, y, unpinned);
    return quest->frontier.window < LONGEST;
}
