/* Partial paths, which end as near as can be to a goal that is out of reach. */
#ifndef COVEY_ACTORS_PATH_PARTIAL_H
#define COVEY_ACTORS_PATH_PARTIAL_H

#include "actors/path/search.h"

/* The cells that a start can reach, as a plane by rows. */
typedef struct covey_reachable {
    uint8_t *plane;
    int32_t first_byte, end_byte; /* outside these it is known to be zeros */
} covey_reachable;

static inline size_t covey_reachable_size(const covey_map *map)
{
    return covey_plane_shape_of(map->width, map->height).bytes;
}

/* Searches for the reachable cell nearest to `to`, which may be off the map. Ties go to the lowest
 * cost, then y, then x. False only if the quest is abandoned. */
bool covey_path_search_partial(covey_path_search *quest, covey_reachable *reach, uint32_t from,
                               uint32_t to);

#endif
