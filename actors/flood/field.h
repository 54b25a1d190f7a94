/* A distance field holds each cell's distance from the nearest goal. It never changes once it has
 * been flooded, and any thread may read it. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_H
#define COVEY_ACTORS_FLOOD_FIELD_H

#include <covey/flood.h>

#include "actors/flood/moves.h"

/* ---- One chunk's distances ---- */

/* Every real distance is below 2^47, since a map has at most 2^28 cells and a step costs less than
 * 2^19. */
#define COVEY_UNREACHED UINT64_MAX
#define COVEY_MAX_STEP_COST (2ULL * COVEY_MAX_COST * COVEY_DIAGONAL_STEP)

/* A repaired field shares with the old one the chunks that the repair left alone. A chunk changes
 * only while the field that created it is being flooded. */
typedef struct covey_field_chunk {
    atomic_size_t references;
    /* If set, distances have 64 bits. Otherwise they have 32, which is enough for 2 million steps
     * at cost 1. */
    bool wide;
    void *distances; /* by index in the chunk; all bits set if unreached */
    covey_chunk_moves chunk_moves;
} covey_field_chunk;

/* These two return a chunk with one reference, or NULL if memory runs out. A new chunk has no cell
 * reached. */
covey_field_chunk *covey_field_chunk_new(const covey_allocator *allocator, covey_flood_plan plan,
                                         uint32_t chunk, bool wide);
/* The copy is wide if `wide` is true or the original is wide. */
covey_field_chunk *covey_field_chunk_copy(const covey_allocator *allocator,
                                          const covey_field_chunk *original, bool wide);
/* These two accept NULL. */
covey_field_chunk *covey_field_chunk_retain(covey_field_chunk *field_chunk);
void covey_field_chunk_release(covey_field_chunk *field_chunk, const covey_allocator *allocator);

/* Marks `count` cells as unreached, from index `first` on. */
void covey_field_chunk_reset(covey_field_chunk *field_chunk, uint32_t first, uint32_t count);

/* A NULL chunk has no cell reached. */
static inline uint64_t covey_field_chunk_get(const covey_field_chunk *field_chunk, uint32_t index)
{
    if (!field_chunk)
        return COVEY_UNREACHED;
    if (field_chunk->wide)
        return ((const uint64_t *)field_chunk->distances)[index];
    uint32_t distance = ((const uint32_t *)field_chunk->distances)[index];
    return distance == UINT32_MAX ? COVEY_UNREACHED : distance;
}

/* ---- Whole fields ---- */

typedef struct covey_flood_field {
    atomic_size_t references;
    covey_flood_plan plan;
    uint64_t digest; /* of the plan, which determines every distance */
    uint64_t visits;
    covey_field_chunk *chunks[]; /* NULL for a chunk that the flood never entered */
} covey_flood_field;

/* Returns a field with no cell reached and one reference, or NULL if memory runs out. */
covey_flood_field *covey_flood_field_new(const covey_allocator *allocator, covey_flood_plan plan);
/* These two accept NULL. */
covey_flood_field *covey_flood_field_retain(covey_flood_field *field);
void covey_flood_field_release(covey_flood_field *field, const covey_allocator *allocator);

/* Returns the number of bytes that a field does not share with `other`, which may be NULL. */
size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other);

/* Returns zeros for a NULL field. */
covey_flood_totals covey_flood_field_totals(const covey_flood_field *field);

static inline uint64_t covey_flood_field_get(const covey_flood_field *field, uint32_t cell)
{
    return covey_field_chunk_get(field->chunks[covey_chunk_of(field->plan.map, cell)],
                                 covey_index_in_chunk(cell));
}

/* ---- A cell and its neighbours ---- */

/* A cell and the neighbours that it can step to. The arrays are set only for the directions in
 * `moves`. */
typedef struct covey_neighbourhood {
    uint64_t distance;
    uint32_t moves;
    uint32_t costs[COVEY_DIRECTIONS];
    uint64_t distances[COVEY_DIRECTIONS];
} covey_neighbourhood;

/* The cell must be on the map. If the flood never entered its chunk, it has no moves. */
void covey_flood_field_neighbourhood(const covey_flood_field *field, uint32_t cell,
                                     covey_neighbourhood *around);

/* Returns the distance that the cell would have by way of the neighbour in that direction. */
static inline uint64_t covey_neighbourhood_distance_via(const covey_neighbourhood *around,
                                                        uint32_t direction)
{
    uint64_t there = around->distances[direction];
    return there == COVEY_UNREACHED ? there : there + around->costs[direction];
}

/* Returns the directions of a reached cell's parents. A parent is a neighbour that is nearer to a
 * goal by at least the cost of the step. In a finished field, no neighbour is nearer by more. */
uint32_t covey_flood_field_parents(const covey_flood_field *field, uint32_t cell);

/* Answers the question "which way from here?" for any cell word, even one that is off the map. A
 * NULL field reaches no cell. */
covey_way covey_flood_field_way(const covey_flood_field *field, uint32_t cell);

#endif
