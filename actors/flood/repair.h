/* The first half of repairing a field after a map edit. It finds the cells whose moves or costs
 * have changed, reopens those that no longer have a route as short as their distance, and adds the
 * candidates from which an ordinary flood finishes the field. */
#ifndef COVEY_ACTORS_FLOOD_REPAIR_H
#define COVEY_ACTORS_FLOOD_REPAIR_H

#include "actors/flood/invalidate.h"

/* A repair can be spread over several ticks, and this is its progress. It starts as zeros. */
typedef struct covey_flood_repair {
    uint32_t stage;
    uint32_t chunk;    /* the next chunk to compare */
    uint64_t area;     /* the cells in the flooded chunks compared so far */
    uint32_t *touched; /* the reached cells at the ends of steps that have changed */
    size_t touched_count, touched_capacity;
    covey_invalidation invalidation;
    const covey_dirty_chunk *dirty; /* the next chunk to reopen or reseed */
} covey_flood_repair;

/* Works until the builder is ready to be flooded or `*budget` is spent, and subtracts the work
 * done, measured in cell visits. So if any budget is left, the builder is ready. A builder with no
 * base only has its goals seeded. Returns false if memory runs out. */
bool covey_flood_repair_advance(covey_flood_repair *repair, covey_flood_builder *builder,
                                uint64_t *budget);
void covey_flood_repair_clear(covey_flood_repair *repair, const covey_allocator *allocator);

#endif
