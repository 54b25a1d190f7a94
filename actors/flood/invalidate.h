/* The ebb after an edit: a cell keeps its distance only if a line of parents still leads from it to
 * a goal. The others are reopened. Each function returns false if there is no memory. */
#ifndef COVEY_ACTORS_FLOOD_INVALIDATE_H
#define COVEY_ACTORS_FLOOD_INVALIDATE_H

#include "actors/flood/builder.h"

typedef struct covey_dirty_chunk covey_dirty_chunk;

/* Starts as zeros. A flat is a chunk that the ebb has come to. */
typedef struct covey_invalidation {
    covey_dirty_chunk **by_chunk;
    covey_dirty_chunk *flats;    /* a list of them all */
    covey_dirty_chunk *doubtful; /* a list of those that are to be looked at again */
} covey_invalidation;

/* Notes that some of a chunk's cells may have lost their parents. */
bool covey_invalidation_mark(covey_invalidation *ebb, const covey_flood_builder *draft,
                             uint32_t chunk);
/* Looks at one doubtful flat, which may put its neighbours in doubt. The draft has all its new
 * terrain and its old distances. */
bool covey_invalidation_step(covey_invalidation *ebb, const covey_flood_builder *draft);

/* Once none is doubtful, these two are for each flat, and all are reopened before any makes offers.
 * They move `*flat` on to the next, which is NULL after the last. */

/* Forgets the distances that were lost, and counts them as visits. */
bool covey_invalidation_reopen(const covey_dirty_chunk **flat, covey_flood_builder *draft);
/* Offers each reopened cell the best that its neighbours have. */
bool covey_invalidation_reseed(const covey_dirty_chunk **flat, covey_flood_builder *draft,
                               const covey_invalidation *ebb);

void covey_invalidation_clear(covey_invalidation *ebb, const covey_allocator *allocator);

#endif
