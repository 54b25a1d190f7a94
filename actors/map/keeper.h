/* The keeper of the map. <covey/map.h> lists the messages that it takes and sends. */
#ifndef COVEY_ACTORS_MAP_KEEPER_H
#define COVEY_ACTORS_MAP_KEEPER_H

#include "actors/map/edit.h"

/* Adds the blob type and the behaviour, spawns the keeper and publishes `map`, taking over the
 * caller's reference even on failure. `flood` must outlive the runtime, and is read at each change:
 * it holds the flood's id by then, or COVEY_NOBODY. Errors are left in the runtime. */
covey_status covey_keeper_register(covey_runtime *runtime, covey_map *map, const covey_id *flood,
                                   covey_id *id);

/* Between ticks, makes in a draft of the published map the edits that wait in a keeper's state,
 * which may be NULL. */
void covey_keeper_preview(const void *state, const covey_blobs *blobs, covey_map_edits *draft);

/* The version that the keeper has published, or NULL. */
static inline const covey_map *covey_current_map(const covey_context *context, covey_id keeper)
{
    return covey_blob_object(covey_blobs_of(context), covey_bulletin(context, keeper),
                             &covey_map_blob);
}

#endif
