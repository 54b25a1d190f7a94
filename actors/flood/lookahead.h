/* Answers boids, which need to know their way further ahead than the next cell. */
#ifndef COVEY_ACTORS_FLOOD_LOOKAHEAD_H
#define COVEY_ACTORS_FLOOD_LOOKAHEAD_H

#include "actors/flood/field.h"

#define COVEY_WAY_CACHE_SIZE 4096

/* A crowd asks about the same cells for many ticks, so the answers are cached. The cache starts as
 * zeros. */
typedef struct covey_way_cache {
    struct covey_cached_way {
        uint64_t key; /* of the field, the cell and the lookahead */
        covey_way way;
    } entries[COVEY_WAY_CACHE_SIZE];
} covey_way_cache;

/* Like covey_flood_field_way, but `next` is the end of the longest straight line of best parents
 * that starts at the cell and has no more than `lookahead` steps. */
covey_way covey_flood_way_ahead(const covey_flood_field *field, uint32_t cell, uint32_t lookahead,
                                covey_way_cache *cache);

#endif
