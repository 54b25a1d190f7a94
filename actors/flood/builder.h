/* A field that is being flooded, with the offers that its chunks have yet to take up. It is only
 * working space: the same plan always leads to the same distances. */
#ifndef COVEY_ACTORS_FLOOD_BUILDER_H
#define COVEY_ACTORS_FLOOD_BUILDER_H

#include "actors/flood/field.h"

/* A distance for a spot, and the direction of the step that arrives there. */
typedef uint64_t covey_candidate;

static inline covey_candidate covey_candidate_of(uint64_t distance, uint32_t spot,
                                                 uint32_t direction)
{
    return distance << 16 | direction << 12 | spot;
}

static inline uint64_t covey_candidate_distance(covey_candidate offer)
{
    return offer >> 16;
}

static inline uint32_t covey_candidate_direction(covey_candidate offer)
{
    return (uint32_t)offer >> 12 & 15;
}

static inline uint32_t covey_candidate_index(covey_candidate offer)
{
    return (uint32_t)offer % COVEY_CHUNK_CELLS;
}

/* Whoever has a chunk's job has its tray and its sheet, and touches no others. */
typedef struct covey_flood_pending {
    _Alignas(64) covey_candidate *offers;
    size_t count, capacity;
    uint64_t least; /* of their distances, if there are any */
    bool listed;    /* the chunk is waiting for its turn */
} covey_flood_pending;

typedef struct covey_flood_builder {
    const covey_allocator *allocator;
    covey_flood_field *field;
    covey_flood_field *base;    /* the field that is being repaired, or NULL */
    covey_flood_pending *trays; /* by chunk */
} covey_flood_builder;

/* All that return bool return false if there is no memory. The draft can then only be released. */

/* Starts with the sheets of `base`, if there is one, and no offers. */
bool covey_flood_builder_init(covey_flood_builder *draft, const covey_allocator *allocator,
                              covey_flood_plan plan, covey_flood_field *base);
void covey_flood_builder_clear(covey_flood_builder *draft);
/* Gives up the repair, and forgets every distance. */
void covey_flood_builder_drop_base(covey_flood_builder *draft);

/* A chunk's sheet, made or copied if need be so that it can be written; NULL with no memory. */
covey_field_chunk *covey_flood_builder_writable_chunk(covey_flood_builder *draft, uint32_t chunk,
                                                      bool wide);

bool covey_flood_builder_add(covey_flood_builder *draft, uint32_t chunk,
                             const covey_candidate *offers, size_t count);
/* Offers one cell a distance, from no particular direction. */
bool covey_flood_builder_seed(covey_flood_builder *draft, uint32_t cell, uint64_t distance);
/* Offers 0 to each goal that can be used and does not have it. */
bool covey_flood_builder_seed_goals(covey_flood_builder *draft);

#endif
