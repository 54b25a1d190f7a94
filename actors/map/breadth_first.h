/* Finds the nearest usable cell that can be walked to, which is never on the far side of a wall. */
#ifndef COVEY_ACTORS_MAP_BREADTH_FIRST_H
#define COVEY_ACTORS_MAP_BREADTH_FIRST_H

#include "actors/map/map.h"

#define COVEY_NO_CELL UINT32_MAX

typedef struct covey_breadth_first_search {
    const covey_map *walkable; /* the walk stays on this map's open cells */
    const covey_map *target;   /* and ends at a cell that has `clearance` on this one */
    uint32_t clearance;
    uint32_t from; /* a cell word */
} covey_breadth_first_search;

/* Finds the cell that takes the fewest steps along rows and columns. A tie goes to the nearest in
 * a straight line, and then to the lowest y and x. `*cell` is COVEY_NO_CELL if there is none.
 * Returns false if there is no memory. */
bool covey_map_nearest_reachable(const covey_breadth_first_search *search,
                                 const covey_allocator *allocator, uint32_t *cell);

#endif
