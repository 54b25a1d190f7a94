/* Finds the distances that a map edit has made wrong, which is the "raise" step of an incremental
 * search. A cell keeps its distance only if a chain of parents still leads from it to a goal. The
 * other cells are reopened, which makes them unreached again.
 *
 * Each function that returns bool returns false if memory runs out. */
#ifndef COVEY_ACTORS_FLOOD_INVALIDATE_H
#define COVEY_ACTORS_FLOOD_INVALIDATE_H

#include "actors/flood/builder.h"

typedef struct covey_dirty_chunk covey_dirty_chunk;

/* It starts as zeros, and has a covey_dirty_chunk for each chunk whose distances the edit may have
 * invalidated. */
typedef struct covey_invalidation {
    covey_dirty_chunk **by_chunk;
    covey_dirty_chunk *all;   /* a list of every dirty chunk */
    covey_dirty_chunk *queue; /* a list of those that must be examined again */
} covey_invalidation;

/* Queues a chunk in which some cells may have lost their parents. */
bool covey_invalidation_mark(covey_invalidation *invalidation, const covey_flood_builder *builder,
                             uint32_t chunk);
/* Examines one queued chunk, which may queue its neighbours. The builder must have all its new
 * moves, and still have its old distances. */
bool covey_invalidation_step(covey_invalidation *invalidation, const covey_flood_builder *builder);

/* When the queue is empty, reopen every dirty chunk, and only then reseed every one. Both functions
 * advance `*dirty` to the next chunk, which is NULL after the last. */

/* Forgets the distances that were invalidated, and counts them as visits. */
bool covey_invalidation_reopen(const covey_dirty_chunk **dirty, covey_flood_builder *builder);
/* Gives each reopened cell the best candidate that its neighbours can supply. */
bool covey_invalidation_reseed(const covey_dirty_chunk **dirty, covey_flood_builder *builder,
                               const covey_invalidation *invalidation);

void covey_invalidation_clear(covey_invalidation *invalidation, const covey_allocator *allocator);

#endif
