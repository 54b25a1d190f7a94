#include "actors/path/search.h"

#include <math.h>

static uint32_t short_side_of(const covey_path_search *quest)
{
    return quest->diagonals ? COVEY_DIAGONAL_STEP - COVEY_STRAIGHT_STEP : COVEY_STRAIGHT_STEP;
}

/* In steps' lengths, were there no walls. */
static uint64_t open_distance(const covey_path_search *quest, uint32_t from, uint32_t to)
{
    uint64_t across = (uint64_t)abs((int32_t)covey_cell_x(from) - (int32_t)covey_cell_x(to));
    uint64_t down = (uint64_t)abs((int32_t)covey_cell_y(from) - (int32_t)covey_cell_y(to));
    uint64_t longer = across > down ? across : down;
    return longer * COVEY_STRAIGHT_STEP + (across + down - longer) * short_side_of(quest);
}

uint64_t covey_path_search_least_cost(const covey_path_search *quest, uint32_t from, uint32_t to)
{
    return open_distance(quest, from, to) * 2 * quest->mirror->map->least_cost;
}

/* No step will cost less than `scale` times its length. */
static void begin(covey_path_search *quest, uint32_t from, uint32_t to, uint32_t scale)
{
    quest->goal = to;
    quest->found = false;
    quest->long_side = scale * COVEY_STRAIGHT_STEP;
    quest->short_side = scale * short_side_of(quest);
    covey_node_pool_reset(&quest->trail);
    covey_open_list_reset(&quest->frontier, scale * open_distance(quest, from, to),
                          quest->allocator);
    covey_path_search_relax(quest, (int32_t)covey_cell_x(from), (int32_t)covey_cell_y(from), 0,
                            COVEY_HEADING(0, 0));
}

bool covey_path_search_run(covey_path_search *quest, uint32_t from, uint32_t to)
{
    const covey_map *map = quest->mirror->map;
    uint32_t scale = 2U * map->least_cost;
    bool is_even = map->least_cost == map->most_cost;
    quest->jumped = false;
    if (!map->is_mottled) {
        begin(quest, from, to, is_even ? 1 : scale);
        quest->jumped = covey_path_search_jps(quest);
    }
    if (quest->jumped) {
        quest->cost *= is_even ? scale : 1;
    } else {
        begin(quest, from, to, scale);
        covey_path_search_astar(quest);
    }
    quest->abandoned |= quest->frontier.starved;
    return quest->found && !quest->abandoned;
}

/* Steps in one direction: a jump, or a single step of A*. The start is a leg of none. */
typedef struct leg {
    int32_t x, y; /* where it ends */
    int32_t dx, dy, steps;
} leg;

/* A jump may be taken to begin at any cell behind it whose own cost accounts for the difference. */
static leg leg_to(const covey_path_search *quest, int32_t x, int32_t y)
{
    const covey_node_pool *trail = &quest->trail;
    uint32_t index = covey_node_pool_index(trail, x, y), mark = covey_node_pool_node(trail, index);
    leg last = {x, y, trail->headings[mark] % 3 - 1, trail->headings[mark] / 3 - 1, 0};
    if (!last.dx && !last.dy)
        return last;
    uint32_t offset = covey_node_pool_index(trail, last.dx, last.dy), cost = trail->costs[mark];
    uint32_t step = last.dx && last.dy ? COVEY_DIAGONAL_STEP : COVEY_STRAIGHT_STEP;
    /* Only a single step can cross from one cost to another. */
    if (quest->mirror->has_seams)
        step *= (uint32_t)covey_map_cell(quest->mirror->map, x, y) +
                covey_map_cell(quest->mirror->map, x - last.dx, y - last.dy);
    do {
        last.steps++;
        index -= offset;
        cost -= step;
    } while (quest->jumped && !(covey_node_pool_has(trail, index) &&
                                trail->costs[covey_node_pool_node(trail, index)] == cost));
    return last;
}

static leg last_leg(const covey_path_search *quest)
{
    return leg_to(quest, (int32_t)covey_cell_x(quest->goal), (int32_t)covey_cell_y(quest->goal));
}

static leg leg_before(const covey_path_search *quest, leg next)
{
    return leg_to(quest, next.x - next.dx * next.steps, next.y - next.dy * next.steps);
}

double covey_path_search_length(const covey_path_search *quest)
{
    const covey_map *map = quest->mirror->map;
    uint64_t diagonal = 0; /* the costs at both ends of each diagonal step */
    for (leg at = last_leg(quest); quest->diagonals && at.steps; at = leg_before(quest, at))
        if (at.dx && at.dy)
            diagonal +=
                (uint64_t)at.steps * (covey_map_cell(map, at.x, at.y) +
                                      (uint64_t)covey_map_cell(map, at.x - at.dx, at.y - at.dy));
    uint64_t straight = (quest->cost - diagonal * COVEY_DIAGONAL_STEP) / COVEY_STRAIGHT_STEP;
    return ((double)straight + (double)diagonal * M_SQRT2) / 2;
}

static uint32_t end_of(leg at)
{
    return covey_cell_word((uint32_t)at.x, (uint32_t)at.y);
}

/* Single steps are retraced by their headings alone, so the costs are free at once. */
static uint32_t *list_steps(covey_path_search *quest, size_t *count)
{
    uint32_t *end = quest->trail.costs + quest->trail.mark_count, *first = end;
    for (leg at = last_leg(quest);; at = leg_before(quest, at)) {
        *--first = end_of(at);
        if (!at.steps)
            break;
    }
    *count = (size_t)(end - first);
    return first;
}

static int32_t sign_of(uint32_t to, uint32_t from)
{
    return (to > from) - (to < from);
}

/* Retracing jumps needs the costs, so their ends wait on the frontier, as on a stack. */
static uint32_t *list_jumps(covey_path_search *quest, size_t *count)
{
    covey_open_list_reset(&quest->frontier, 0, quest->allocator);
    leg at = last_leg(quest);
    for (; at.steps; at = leg_before(quest, at))
        covey_open_list_push(&quest->frontier, 0, 0, end_of(at));
    quest->abandoned |= quest->frontier.starved;

    uint32_t *cells = quest->trail.costs, cell = end_of(at);
    size_t listed = 0;
    cells[listed++] = cell;
    for (covey_open_list_entry end;
         !quest->abandoned && covey_open_list_pop(&quest->frontier, &end);) {
        uint32_t step =
            covey_cell_word(0, (uint32_t)sign_of(covey_cell_y(end.cell), covey_cell_y(cell))) +
            (uint32_t)sign_of(covey_cell_x(end.cell), covey_cell_x(cell));
        while (cell != end.cell)
            cells[listed++] = cell += step;
    }
    *count = listed;
    return cells;
}

uint32_t *covey_path_search_cells(covey_path_search *quest, size_t *count)
{
    return quest->jumped ? list_jumps(quest, count) : list_steps(quest, count);
}
