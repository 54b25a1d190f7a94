/* The first half of a repair. It finds the cells whose moves or costs an edit changed, reopens
 * those that have lost every route as short as their distance, and makes the offers from which an
 * ordinary flood finishes the field. */
#ifndef COVEY_ACTORS_FLOOD_REPAIR_H
#define COVEY_ACTORS_FLOOD_REPAIR_H

#include "actors/flood/invalidate.h"

/* Starts as zeros. */
typedef struct covey_flood_repair {
    uint32_t stage;
    uint32_t chunk;    /* the next to be compared */
    uint64_t area;     /* of the sheets compared so far, in cells */
    uint32_t *touched; /* the reached cells at the ends of steps that have changed */
    size_t touched_count, touched_capacity;
    covey_invalidation ebb;
    const covey_dirty_chunk *flat; /* the next to be reopened, or to make its offers */
} covey_flood_repair;

/* Works until the draft is ready to be flooded, or it has done as much as `*budget` visits, which
 * it reduces. A draft with no base needs only its goals. False if there is no memory. */
bool covey_flood_repair_advance(covey_flood_repair *repair, covey_flood_builder *draft,
                                uint64_t *budget);
bool covey_flood_repair_is_done(const covey_flood_repair *repair);
void covey_flood_repair_clear(covey_flood_repair *repair, const covey_allocator *allocator);

#endif
