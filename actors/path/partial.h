/* Partial paths, which end as near as possible to a goal that cannot be reached. */
#ifndef COVEY_ACTORS_PATH_PARTIAL_H
#define COVEY_ACTORS_PATH_PARTIAL_H

#include "actors/path/search.h"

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

#endif
