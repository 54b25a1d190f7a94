/* A builder holds a field that is being flooded, and for each chunk the candidate distances that
 * have not been applied yet. It is only working space: the same plan always leads to the same
 * distances. */
#ifndef COVEY_ACTORS_FLOOD_BUILDER_H
#define COVEY_ACTORS_FLOOD_BUILDER_H

#include "actors/flood/field.h"

/* A proposed distance for one cell of a chunk, packed with the direction of the step that arrives
 * there. */
typedef uint64_t covey_candidate;

static inline covey_candidate covey_candidate_of(uint64_t distance, uint32_t index,
                                                 uint32_t direction)
{
    return distance << 16 | direction << 12 | index;
}

static inline uint64_t covey_candidate_distance(covey_candidate candidate)
{
    return candidate >> 16;
}

static inline uint32_t covey_candidate_direction(covey_candidate candidate)
{
    return (uint32_t)candidate >> 12 & 15;
}

static inline uint32_t covey_candidate_index(covey_candidate candidate)
{
    return (uint32_t)candidate % COVEY_CHUNK_CELLS;
}

/* The candidates that wait for one chunk. The thread that has a chunk's job owns this list and that
 * chunk's distances, and touches no others. */
typedef struct covey_flood_pending {
    _Alignas(64) covey_candidate *candidates;
    size_t count, capacity;
    uint64_t least; /* the lowest of their distances, if count > 0 */
    bool listed;    /* the chunk is waiting for its turn */
} covey_flood_pending;

typedef struct covey_flood_builder {
    const covey_allocator *allocator;
    covey_flood_field *field;
    covey_flood_field *base;      /* the field that is being repaired, or NULL */
    covey_flood_pending *pending; /* by chunk */
} covey_flood_builder;

/* The functions that return bool return false if memory runs out. After that, the builder can only
 * be cleared. */

/* Starts with no candidates. If `earlier` is not NULL and can be repaired into the plan's field, it
 * becomes the base, and the builder shares its distances. */
bool covey_flood_builder_init(covey_flood_builder *builder, const covey_allocator *allocator,
                              covey_flood_plan plan, covey_flood_field *earlier);
void covey_flood_builder_clear(covey_flood_builder *builder);
/* Gives up the repair, and forgets every distance. */
void covey_flood_builder_drop_base(covey_flood_builder *builder);

/* Returns a chunk's distances for writing, after creating, copying or widening them if necessary.
 * Returns NULL if memory runs out. */
covey_field_chunk *covey_flood_builder_writable_chunk(covey_flood_builder *builder, uint32_t chunk,
                                                      bool wide);

bool covey_flood_builder_add(covey_flood_builder *builder, uint32_t chunk,
                             const covey_candidate *candidates, size_t count);
/* Adds a candidate for one cell, with no direction of arrival. */
bool covey_flood_builder_seed(covey_flood_builder *builder, uint32_t cell, uint64_t distance);
/* Adds a candidate of 0 for each usable goal whose distance is not yet 0. */
bool covey_flood_builder_seed_goals(covey_flood_builder *builder);

#endif
