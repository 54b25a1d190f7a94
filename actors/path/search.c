/* Chooses between jump point search and A*, and traces the path that was found back to its
 * start. */
#include "actors/path/search.h"

#include <math.h>

static uint32_t short_side_of(const covey_path_search *search)
{
    return search->diagonals ? COVEY_DIAGONAL_STEP - COVEY_STRAIGHT_STEP : COVEY_STRAIGHT_STEP;
}

/* Returns the length of the shortest path between two cells if there were no walls, in the units of
 * COVEY_STRAIGHT_STEP. */
static uint64_t open_distance(const covey_path_search *search, uint32_t from, uint32_t to)
{
    uint64_t across = (uint64_t)abs((int32_t)covey_cell_x(from) - (int32_t)covey_cell_x(to));
    uint64_t down = (uint64_t)abs((int32_t)covey_cell_y(from) - (int32_t)covey_cell_y(to));
    uint64_t longer = across > down ? across : down;
    return longer * COVEY_STRAIGHT_STEP + (across + down - longer) * short_side_of(search);
}

uint64_t covey_path_search_least_cost(const covey_path_search *search, uint32_t from, uint32_t to)
{
    return open_distance(search, from, to) * 2 * search->grid->map->least_cost;
}

/* Starts a search in which no step costs less than `scale` times its length. */
static void begin(covey_path_search *search, uint32_t from, uint32_t to, uint32_t scale)
{
    search->goal = to;
    search->found = false;
    search->long_side = scale * COVEY_STRAIGHT_STEP;
    search->short_side = scale * short_side_of(search);
    covey_node_pool_reset(&search->nodes);
    covey_open_list_reset(&search->open_list, scale * open_distance(search, from, to),
                          search->allocator);
    covey_path_search_relax(search, (int32_t)covey_cell_x(from), (int32_t)covey_cell_y(from), 0,
                            COVEY_HEADING(0, 0));
}

bool covey_path_search_run(covey_path_search *search, uint32_t from, uint32_t to)
{
    const covey_map *map = search->grid->map;
    uint32_t scale = 2U * map->least_cost;
    bool is_even = map->least_cost == map->most_cost;
    search->jumped = false;
    if (!map->has_noisy_costs) {
        begin(search, from, to, is_even ? 1 : scale);
        search->jumped = covey_path_search_jps(search);
    }
    if (search->jumped) {
        search->cost *= is_even ? scale : 1;
    } else {
        begin(search, from, to, scale);
        covey_path_search_astar(search);
    }
    search->abandoned |= search->open_list.out_of_memory;
    return search->found && !search->abandoned;
}

/* ---- Tracing the path back ---- */

/* A leg is some steps in one direction: a jump, or a single step of A*. The start is a leg of no
 * steps. */
typedef struct leg {
    int32_t x, y; /* where it ends */
    int32_t dx, dy, steps;
} leg;

/* Nodes do not record where a jump began. Any reached cell behind this one will do, if its cost
 * plus that of the steps between them equals this cell's cost. */
static leg leg_to(const covey_path_search *search, int32_t x, int32_t y)
{
    const covey_node_pool *nodes = &search->nodes;
    uint32_t index = covey_node_pool_index(nodes, x, y), node = covey_node_pool_node(nodes, index);
    leg last = {x, y, nodes->headings[node] % 3 - 1, nodes->headings[node] / 3 - 1, 0};
    if (!last.dx && !last.dy)
        return last;
    uint32_t offset = covey_node_pool_index(nodes, last.dx, last.dy), cost = nodes->costs[node];
    uint32_t step = last.dx && last.dy ? COVEY_DIAGONAL_STEP : COVEY_STRAIGHT_STEP;
    /* Only a single step can cross from one cost to another. */
    if (search->grid->has_boundaries)
        step *= (uint32_t)covey_map_cell(search->grid->map, x, y) +
                covey_map_cell(search->grid->map, x - last.dx, y - last.dy);
    do {
        last.steps++;
        index -= offset;
        cost -= step;
    } while (search->jumped && !(covey_node_pool_has(nodes, index) &&
                                 nodes->costs[covey_node_pool_node(nodes, index)] == cost));
    return last;
}

static leg last_leg(const covey_path_search *search)
{
    return leg_to(search, (int32_t)covey_cell_x(search->goal), (int32_t)covey_cell_y(search->goal));
}

static leg leg_before(const covey_path_search *search, leg next)
{
    return leg_to(search, next.x - next.dx * next.steps, next.y - next.dy * next.steps);
}

double covey_path_search_length(const covey_path_search *search)
{
    const covey_map *map = search->grid->map;
    uint64_t diagonal = 0; /* the costs at both ends of each diagonal step */
    for (leg at = last_leg(search); search->diagonals && at.steps; at = leg_before(search, at))
        if (at.dx && at.dy)
            diagonal +=
                (uint64_t)at.steps * (covey_map_cell(map, at.x, at.y) +
                                      (uint64_t)covey_map_cell(map, at.x - at.dx, at.y - at.dy));
    uint64_t straight = (search->cost - diagonal * COVEY_DIAGONAL_STEP) / COVEY_STRAIGHT_STEP;
    return ((double)straight + (double)diagonal * M_SQRT2) / 2;
}

static uint32_t end_of(leg at)
{
    return covey_cell_word((uint32_t)at.x, (uint32_t)at.y);
}

/* Single steps are traced by their headings alone, so the costs can be overwritten on the way. */
static uint32_t *list_steps(covey_path_search *search, size_t *count)
{
    uint32_t *end = search->nodes.costs + search->nodes.node_count, *first = end;
    for (leg at = last_leg(search);; at = leg_before(search, at)) {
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

/* Tracing jumps needs the costs, so the ends of the jumps are first pushed on the open list, which
 * serves as a stack. */
static uint32_t *list_jumps(covey_path_search *search, size_t *count)
{
    covey_open_list_reset(&search->open_list, 0, search->allocator);
    leg at = last_leg(search);
    for (; at.steps; at = leg_before(search, at))
        covey_open_list_push(&search->open_list, 0, 0, end_of(at));
    search->abandoned |= search->open_list.out_of_memory;

    uint32_t *cells = search->nodes.costs, cell = end_of(at);
    size_t listed = 0;
    cells[listed++] = cell;
    for (covey_open_list_entry end;
         !search->abandoned && covey_open_list_pop(&search->open_list, &end);) {
        uint32_t step =
            covey_cell_word(0, (uint32_t)sign_of(covey_cell_y(end.cell), covey_cell_y(cell))) +
            (uint32_t)sign_of(covey_cell_x(end.cell), covey_cell_x(cell));
        while (cell != end.cell)
            cells[listed++] = cell += step;
    }
    *count = listed;
    return cells;
}

uint32_t *covey_path_search_cells(covey_path_search *search, size_t *count)
{
    return search->jumped ? list_jumps(search, count) : list_steps(search, count);
}
