/* One search from a clear cell to another: the state and the steps that A* and jump point search
 * share.
 *
 * The open list's buckets are not sorted inside. So a cell is expanded again if a cheaper route to
 * it turns up, and a search ends only when the goal's bucket is empty. */
#ifndef COVEY_ACTORS_PATH_SEARCH_H
#define COVEY_ACTORS_PATH_SEARCH_H

#include <stdlib.h>

#include "actors/path/bit_grid.h"
#include "actors/path/node_pool.h"
#include "actors/path/open_list.h"

/* A callback that says whether the answer is no longer wanted. `is_cancelled` may be NULL. */
typedef struct covey_cancel_check {
    bool (*is_cancelled)(const void *subject);
    const void *subject;
} covey_cancel_check;

typedef struct covey_path_search {
    covey_bit_grid *grid;
    const covey_allocator *allocator;
    covey_cancel_check cancel;
    bool diagonals;
    bool abandoned; /* the search was cancelled, or memory ran out */
    uint32_t steps; /* units of work done, which pace the checks for cancelling */

    uint32_t goal;
    /* The heuristic is long_side * max(dx, dy) + short_side * min(dx, dy), where dx and dy are the
     * distances to the goal along the axes. */
    uint32_t long_side, short_side;
    /* What a jump from the current cell costs for each unit of a step's length. */
    uint32_t weight;
    bool found, jumped;
    uint64_t cost; /* the path's cost, once it is found */

    covey_node_pool nodes;
    covey_open_list open_list;
} covey_path_search;

/* Finds a cheapest path, by whichever method suits the map. */
bool covey_path_search_run(covey_path_search *search, uint32_t from, uint32_t to);
/* Returns a lower bound on the cost of any path between two cells. */
uint64_t covey_path_search_least_cost(const covey_path_search *search, uint32_t from, uint32_t to);

/* Runs jump point search. If the map has only one cost, a step costs just its length. Returns false
 * if the path is too long for this method. */
bool covey_path_search_jps(covey_path_search *search);
/* Runs A*, one cell at a time. */
void covey_path_search_astar(covey_path_search *search);

/* Counts one small unit of work, and returns whether the search should continue. */
INLINE bool covey_path_search_should_continue(covey_path_search *search)
{
    if (++search->steps % 256 == 0 &&
        (search->open_list.out_of_memory ||
         (search->cancel.is_cancelled && search->cancel.is_cancelled(search->cancel.subject))))
        search->abandoned = true;
    return !search->abandoned;
}

/* Returns the low 32 bits of the least that a path through a cell can cost. */
INLINE uint32_t covey_path_search_estimate(const covey_path_search *search, int32_t x, int32_t y,
                                           uint32_t cost)
{
    uint32_t across = (uint32_t)abs(x - (int32_t)covey_cell_x(search->goal));
    uint32_t down = (uint32_t)abs(y - (int32_t)covey_cell_y(search->goal));
    uint32_t longer = across > down ? across : down;
    return cost + longer * search->long_side + (across + down - longer) * search->short_side;
}

/* Queues a cell, if this is the cheapest route to it so far. */
INLINE void covey_path_search_relax(covey_path_search *search, int32_t x, int32_t y, uint32_t cost,
                                    int32_t heading)
{
    if (covey_node_pool_improve(&search->nodes, x, y, cost, heading))
        covey_open_list_push(&search->open_list, covey_path_search_estimate(search, x, y, cost),
                             cost, covey_cell_word((uint32_t)x, (uint32_t)y));
}

typedef struct covey_path_node {
    int32_t x, y, heading;
    uint32_t cost;
} covey_path_node;

/* Relaxes each neighbour of a cell, as A* does. */
void covey_path_search_expand(covey_path_search *search, covey_path_node at);

/* Pops the next cell to expand. Returns false when the search is over. */
INLINE bool covey_path_search_next(covey_path_search *search, covey_path_node *visit)
{
    covey_open_list *open_list = &search->open_list;
    for (covey_open_list_entry entry;;) {
        while (!covey_open_list_pop(open_list, &entry))
            if (search->found || !covey_open_list_advance(open_list))
                return false;
        int32_t x = (int32_t)covey_cell_x(entry.cell), y = (int32_t)covey_cell_y(entry.cell);
        uint32_t node =
            covey_node_pool_node(&search->nodes, covey_node_pool_index(&search->nodes, x, y));
        if (search->nodes.costs[node] != entry.cost)
            continue;
        if (entry.cell == search->goal) {
            search->found = true;
            search->cost = open_list->window + (entry.cost - (uint32_t)open_list->window);
        } else if (!search->found || covey_is_cheaper(entry.estimate, (uint32_t)search->cost)) {
            *visit = (covey_path_node){x, y, search->nodes.headings[node], entry.cost};
            return covey_path_search_should_continue(search);
        }
    }
}

/* ---- Partial paths, which end as near as possible to a goal that cannot be reached ---- */

/* The cells that can be reached from a start, as a bit plane by rows. */
typedef struct covey_reachable {
    uint8_t *plane;
    int32_t first_byte, end_byte; /* the plane is all zeros outside this range */
} covey_reachable;

static inline size_t covey_reachable_size(const covey_map *map)
{
    return covey_plane_shape_of(map->width, map->height).bytes;
}

/* Finds a path to the reachable cell that is nearest to `to`, which may be off the map. Ties go to
 * the lowest cost, then the lowest y, then the lowest x. Returns false only if the search is
 * abandoned. */
bool covey_path_search_partial(covey_path_search *search, covey_reachable *reach, uint32_t from,
                               uint32_t to);

/* ---- Reading the path that has just been found ---- */

/* Returns the path's length, using the true square root of two in place of the fraction that the
 * search used. */
double covey_path_search_length(const covey_path_search *search);

/* Returns the path's cells, from the start. They overwrite the nodes' costs, so call this last and
 * only once. */
uint32_t *covey_path_search_cells(covey_path_search *search, size_t *count);

/* Replaces a path's cells by its corners, in place, and returns the new cost. A line costs each
 * cell's cost times the distance that it runs within that cell. A line touches only clear cells,
 * even at a corner, and costs no more than the steps that it replaces. */
double covey_path_search_smooth(covey_path_search *search, uint32_t *cells, size_t *count);

#endif
