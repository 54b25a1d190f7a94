/* What a world has worked out for its host. All of it follows from the runtime, so none of it is
 * hashed or saved, and it is worked out again once the runtime's revision has changed. */
#ifndef COVEY_SIM_WORLD_CACHE_H
#define COVEY_SIM_WORLD_CACHE_H

#include <covey/events.h>

#include "sim/world/pending.h"
#include "sim/world/query_grid.h"

/* Starts as zeros. */
typedef struct covey_host_cache {
    uint64_t revision;
    covey_pending pending;
    covey_query_grid grid;
    struct covey_group_sums *sums; /* of the flock's cache: for each group, and then for all */
    bool has_sums;
    covey_step_event *events;
    size_t event_capacity;
} covey_host_cache;

/* Brings a world's desk up to date. A NULL world is COVEY_ERROR_ARGUMENT. */
covey_status covey_host_cache_update(covey_world *world);
void covey_host_cache_clear(covey_host_cache *cache, const covey_allocator *allocator);

#endif
