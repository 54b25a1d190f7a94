/* One search from a clear cell to another, and what both methods of searching share.
 *
 * The frontier's buckets are not sorted within, so a cell is expanded again if a cheaper way to it
 * turns up, and a search ends only when the goal's bucket is empty. */
#ifndef COVEY_ACTORS_PATH_SEARCH_H
#define COVEY_ACTORS_PATH_SEARCH_H

#include <stdlib.h>

#include "actors/path/bit_grid.h"
#include "actors/path/node_pool.h"
#include "actors/path/open_list.h"

/* Says whether the answer is no longer wanted. `asks` may be NULL. */
typedef struct covey_cancel_check {
    bool (*asks)(const void *subject);
    const void *subject;
} covey_cancel_check;

typedef struct covey_path_search {
    covey_bit_grid *mirror;
    const covey_allocator *allocator;
    covey_cancel_check recall;
    bool diagonals;
    bool abandoned; /* it was recalled, or memory ran out */
    uint32_t steps; /* of work, which pace the polls */

    uint32_t goal;
    uint32_t long_side, short_side; /* what a cell's distance on each adds to an estimate */
    uint32_t weight; /* what a jump from the cell in hand costs, for each unit of a step's length */
    bool found, jumped;
    uint64_t cost; /* once it is found */

    covey_node_pool trail;
    covey_open_list frontier;
} covey_path_search;

/* Finds a cheapest path, by whichever method suits the map. */
bool covey_path_search_run(covey_path_search *quest, uint32_t from, uint32_t to);
/* No path between the two cells costs less. */
uint64_t covey_path_search_least_cost(const covey_path_search *quest, uint32_t from, uint32_t to);

/* Jump point search, in which a step costs its length alone if the map has one cost. False if the
 * path is too long for it. */
bool covey_path_search_jps(covey_path_search *quest);
/* A*, a cell at a time. */
void covey_path_search_astar(covey_path_search *quest);

/* Counts a small step of work, and says whether to go on. */
INLINE bool covey_path_search_goes_on(covey_path_search *quest)
{
    if (++quest->steps % 256 == 0 &&
        (quest->frontier.starved ||
         (quest->recall.asks && quest->recall.asks(quest->recall.subject))))
        quest->abandoned = true;
    return !quest->abandoned;
}

/* The low bits of the least that a path through a cell can cost. */
INLINE uint32_t covey_path_search_estimate(const covey_path_search *quest, int32_t x, int32_t y,
                                           uint32_t cost)
{
    uint32_t across = (uint32_t)abs(x - (int32_t)covey_cell_x(quest->goal));
    uint32_t down = (uint32_t)abs(y - (int32_t)covey_cell_y(quest->goal));
    uint32_t longer = across > down ? across : down;
    return cost + longer * quest->long_side + (across + down - longer) * quest->short_side;
}

/* Queues a cell, if this is the cheapest way to it so far. */
INLINE void covey_path_search_relax(covey_path_search *quest, int32_t x, int32_t y, uint32_t cost,
                                    int32_t heading)
{
    if (covey_node_pool_improve(&quest->trail, x, y, cost, heading))
        covey_open_list_push(&quest->frontier, covey_path_search_estimate(quest, x, y, cost), cost,
                             covey_cell_word((uint32_t)x, (uint32_t)y));
}

typedef struct covey_path_node {
    int32_t x, y, heading;
    uint32_t cost;
} covey_path_node;

/* Offers each neighbour of a cell. */
void covey_path_search_expand(covey_path_search *quest, covey_path_node at);

/* The next cell to expand. False when the search is over. */
INLINE bool covey_path_search_next(covey_path_search *quest, covey_path_node *visit)
{
    covey_open_list *frontier = &quest->frontier;
    for (covey_open_list_entry entry;;) {
        while (!covey_open_list_pop(frontier, &entry))
            if (quest->found || !covey_open_list_advance(frontier))
                return false;
        int32_t x = (int32_t)covey_cell_x(entry.cell), y = (int32_t)covey_cell_y(entry.cell);
        uint32_t mark =
            covey_node_pool_node(&quest->trail, covey_node_pool_index(&quest->trail, x, y));
        if (quest->trail.costs[mark] != entry.cost)
            continue;
        if (entry.cell == quest->goal) {
            quest->found = true;
            quest->cost = frontier->window + (entry.cost - (uint32_t)frontier->window);
        } else if (!quest->found || covey_is_cheaper(entry.estimate, (uint32_t)quest->cost)) {
            *visit = (covey_path_node){x, y, quest->trail.headings[mark], entry.cost};
            return covey_path_search_goes_on(quest);
        }
    }
}

/* Following a path that has just been found back to its start. */

/* Its length, with the true square root of two in place of the fraction that the search used. */
double covey_path_search_length(const covey_path_search *quest);

/* Its cells, the start first. They overwrite the trail's costs, so ask last and only once. */
uint32_t *covey_path_search_cells(covey_path_search *quest, size_t *count);

#endif
