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
typedef struct covey_recall {
    bool (*asks)(const void *subject);
    const void *subject;
} covey_recall;

typedef struct covey_quest {
    covey_mirror *mirror;
    const covey_allocator *allocator;
    covey_recall recall;
    bool diagonals;
    bool abandoned; /* it was recalled, or memory ran out */
    uint32_t steps; /* of work, which pace the polls */

    uint32_t goal;
    uint32_t long_side, short_side; /* what a cell's distance on each adds to an estimate */
    uint32_t weight; /* what a jump from the cell in hand costs, for each unit of a step's length */
    bool found, jumped;
    uint64_t cost; /* once it is found */

    covey_trail trail;
    covey_frontier frontier;
} covey_quest;

/* Finds a cheapest path, by whichever method suits the map. */
bool covey_quest_search(covey_quest *quest, uint32_t from, uint32_t to);
/* No path between the two cells costs less. */
uint64_t covey_quest_least_cost(const covey_quest *quest, uint32_t from, uint32_t to);

/* Jump point search, in which a step costs its length alone if the map has one cost. False if the
 * path is too long for it. */
bool covey_quest_jump(covey_quest *quest);
/* A*, a cell at a time. */
void covey_quest_walk(covey_quest *quest);

/* Counts a small step of work, and says whether to go on. */
INLINE bool covey_quest_goes_on(covey_quest *quest)
{
    if (++quest->steps % 256 == 0 &&
        (quest->frontier.starved ||
         (quest->recall.asks && quest->recall.asks(quest->recall.subject))))
        quest->abandoned = true;
    return !quest->abandoned;
}

/* The low bits of the least that a path through a cell can cost. */
INLINE uint32_t covey_quest_estimate(const covey_quest *quest, int32_t x, int32_t y, uint32_t cost)
{
    uint32_t across = (uint32_t)abs(x - (int32_t)covey_cell_x(quest->goal));
    uint32_t down = (uint32_t)abs(y - (int32_t)covey_cell_y(quest->goal));
    uint32_t longer = across > down ? across : down;
    return cost + longer * quest->long_side + (across + down - longer) * quest->short_side;
}

/* Queues a cell, if this is the cheapest way to it so far. */
INLINE void covey_quest_offer(covey_quest *quest, int32_t x, int32_t y, uint32_t cost,
                              int32_t heading)
{
    if (covey_trail_improve(&quest->trail, x, y, cost, heading))
        covey_frontier_add(&quest->frontier, covey_quest_estimate(quest, x, y, cost), cost,
                           covey_cell_word((uint32_t)x, (uint32_t)y));
}

typedef struct covey_visit {
    int32_t x, y, heading;
    uint32_t cost;
} covey_visit;

/* Offers each neighbour of a cell. */
void covey_quest_step_around(covey_quest *quest, covey_visit at);

/* The next cell to expand. False when the search is over. */
INLINE bool covey_quest_next(covey_quest *quest, covey_visit *visit)
{
    covey_frontier *frontier = &quest->frontier;
    for (covey_frontier_entry entry;;) {
        while (!covey_frontier_take(frontier, &entry))
            if (quest->found || !covey_frontier_advance(frontier))
                return false;
        int32_t x = (int32_t)covey_cell_x(entry.cell), y = (int32_t)covey_cell_y(entry.cell);
        uint32_t mark = covey_trail_mark(&quest->trail, covey_trail_index(&quest->trail, x, y));
        if (quest->trail.costs[mark] != entry.cost)
            continue;
        if (entry.cell == quest->goal) {
            quest->found = true;
            quest->cost = frontier->window + (entry.cost - (uint32_t)frontier->window);
        } else if (!quest->found || covey_is_cheaper(entry.estimate, (uint32_t)quest->cost)) {
            *visit = (covey_visit){x, y, quest->trail.headings[mark], entry.cost};
            return covey_quest_goes_on(quest);
        }
    }
}

/* Following a path that has just been found back to its start. */

/* Its length, with the true square root of two in place of the fraction that the search used. */
double covey_quest_length(const covey_quest *quest);

/* Its cells, the start first. They overwrite the trail's costs, so ask last and only once. */
uint32_t *covey_quest_cells(covey_quest *quest, size_t *count);

#endif
