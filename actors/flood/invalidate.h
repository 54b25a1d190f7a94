/* The ebb after an edit: a cell keeps its distance only if a line of parents still leads from it to
 * a goal. The others are reopened. Each function returns false if there is no memory. */
#ifndef COVEY_ACTORS_FLOOD_INVALIDATE_H
#define COVEY_ACTORS_FLOOD_INVALIDATE_H

#include "actors/flood/builder.h"

typedef struct covey_flood_flat covey_flood_flat;

/* Starts as zeros. A flat is a chunk that the ebb has come to. */
typedef struct covey_flood_ebb {
    covey_flood_flat **by_chunk;
    covey_flood_flat *flats;    /* a list of them all */
    covey_flood_flat *doubtful; /* a list of those that are to be looked at again */
} covey_flood_ebb;

/* Notes that some of a chunk's cells may have lost their parents. */
bool covey_flood_ebb_doubt(covey_flood_ebb *ebb, const covey_flood_draft *draft, uint32_t chunk);
/* Looks at one doubtful flat, which may put its neighbours in doubt. The draft has all its new
 * terrain and its old distances. */
bool covey_flood_ebb_recede(covey_flood_ebb *ebb, const covey_flood_draft *draft);

/* Once none is doubtful, these two are for each flat, and all are reopened before any makes offers.
 * They move `*flat` on to the next, which is NULL after the last. */

/* Forgets the distances that were lost, and counts them as visits. */
bool covey_flood_ebb_reopen(const covey_flood_flat **flat, covey_flood_draft *draft);
/* Offers each reopened cell the best that its neighbours have. */
bool covey_flood_ebb_offer(const covey_flood_flat **flat, covey_flood_draft *draft,
                           const covey_flood_ebb *ebb);

void covey_flood_ebb_release(covey_flood_ebb *ebb, const covey_allocator *allocator);

#endif
