/* The keeper of the map. <covey/map.h> lists the messages that it takes and sends. */
#ifndef COVEY_ACTORS_MAP_KEEPER_H
#define COVEY_ACTORS_MAP_KEEPER_H

#include "actors/map/edit.h"

/* Adds the blob type and the behaviour, spawns the keeper and publishes `map`. It takes over the
 * caller's reference to `map`, even on failure. `flood` must outlive the runtime. It is read at
 * each change, by when it must hold the flood's id or COVEY_NOBODY. Errors are left in the
 * runtime. */
covey_status covey_keeper_register(covey_runtime *runtime, covey_map *map, const covey_id *flood,
                                   covey_id *id);

/* Applies the edits that are waiting in a keeper's state, which may be NULL, to `edits`, whose base
 * must be the published map. Call it between ticks. */
void covey_keeper_preview(const void *state, const covey_blobs *blobs, covey_map_edits *edits);

/* Returns the version that the keeper has published, or NULL. */
static inline const covey_map *covey_current_map(const covey_context *context, covey_id keeper)
{
    return covey_blob_object(covey_blobs_of(context), covey_bulletin(context, keeper),
                             &covey_map_blob);
}

#endif
