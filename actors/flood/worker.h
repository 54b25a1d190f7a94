/* A worker floods one chunk at a time, from the chunk's candidates up to a limit on distance. */
#ifndef COVEY_ACTORS_FLOOD_WORKER_H
#define COVEY_ACTORS_FLOOD_WORKER_H

#include "actors/flood/builder.h"

/* A bucket is as wide as the cheapest possible step, so no cell in it can improve another. */
#define COVEY_FLOOD_BUCKET_WIDTH (2U * COVEY_STRAIGHT_STEP)
#define COVEY_MAX_BUCKETS 4096

/* Candidates for one neighbouring chunk. Each cell on a border makes at most three in a job. */
typedef struct covey_flood_border {
    size_t count;
    covey_candidate candidates[3 * COVEY_CHUNK_SIDE];
} covey_flood_border;

typedef struct covey_flood_result {
    uint64_t visits;
    uint64_t least; /* the lowest candidate in `borders`, or COVEY_UNREACHED */
    covey_flood_border borders[COVEY_DIRECTIONS];
} covey_flood_result;

typedef struct covey_flood_worker covey_flood_worker;

/* The distance at which a band of that many buckets ends. */
static inline uint64_t covey_flood_limit(uint64_t least, uint32_t band)
{
    return least + 2ULL * COVEY_STRAIGHT_STEP * band;
}

/* Returns NULL if memory runs out. */
covey_flood_worker *covey_flood_worker_new(const covey_allocator *allocator);
/* Accepts NULL. */
void covey_flood_worker_destroy(covey_flood_worker *worker, const covey_allocator *allocator);

/* Applies every candidate below `limit`, including those that it generates on the way, and leaves
 * the rest pending. The limit may exceed the chunk's lowest candidate by at most COVEY_MAX_BUCKETS
 * buckets. The result is valid until the next call, and is NULL if memory runs out. */
const covey_flood_result *covey_flood_worker_spread(covey_flood_worker *worker,
                                                    covey_flood_builder *builder, uint32_t chunk,
                                                    uint64_t limit);

#endif
