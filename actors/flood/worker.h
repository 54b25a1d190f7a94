/* A worker floods one chunk at a time, as far as a limit, from the offers in the chunk's tray. */
#ifndef COVEY_ACTORS_FLOOD_WORKER_H
#define COVEY_ACTORS_FLOOD_WORKER_H

#include "actors/flood/builder.h"

/* A bucket spans the cheapest step that there is, so no cell in one can improve another. */
#define COVEY_FLOOD_BUCKET_WIDTH (2U * COVEY_STRAIGHT_STEP)
#define COVEY_MAX_BUCKETS 4096

/* Offers for a neighbouring chunk. Each cell on a border makes at most three in a job. */
typedef struct covey_flood_border {
    size_t count;
    covey_candidate offers[3 * COVEY_CHUNK_SIDE];
} covey_flood_border;

typedef struct covey_flood_result {
    uint64_t visits;
    uint64_t least; /* of the distances in the parcels, or COVEY_UNREACHED */
    covey_flood_border parcels[COVEY_DIRECTIONS];
} covey_flood_result;

typedef struct covey_flood_worker covey_flood_worker;

/* The end of a band of that many buckets. */
static inline uint64_t covey_flood_limit(uint64_t least, uint32_t band)
{
    return least + 2ULL * COVEY_STRAIGHT_STEP * band;
}

/* NULL if there is no memory. */
covey_flood_worker *covey_flood_worker_new(const covey_allocator *allocator);
/* NULL is allowed. */
void covey_flood_worker_destroy(covey_flood_worker *worker, const covey_allocator *allocator);

/* Takes up every offer below `limit`, and those that follow from them, and leaves the rest in the
 * tray. The limit is above the tray's least by at most COVEY_MAX_BUCKETS buckets. The result lasts
 * until the next call, and is NULL if there is no memory. */
const covey_flood_result *covey_flood_worker_spread(covey_flood_worker *worker,
                                                    covey_flood_builder *draft, uint32_t chunk,
                                                    uint64_t limit);

#endif
