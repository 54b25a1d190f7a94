/* A field: each cell's distance from the nearest goal. Once flooded it never changes, and any
 * thread may read it. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_H
#define COVEY_ACTORS_FLOOD_FIELD_H

#include <covey/flood.h>

#include "actors/flood/moves.h"

/* The distances of one chunk. Fields share the sheets that a repair has left alone, and a sheet
 * changes only while the field that made it is being flooded. */

/* Every true distance is below 2^47: 2^28 cells, at under 2^19 for a step. */
#define COVEY_UNREACHED UINT64_MAX
#define COVEY_MAX_STEP_COST (2ULL * COVEY_MAX_COST * COVEY_DIAGONAL_STEP)

typedef struct covey_field_chunk {
    atomic_size_t references;
    bool wide;       /* distances have 64 bits and not 32, which serve for 2 million plain steps */
    void *distances; /* by spot, with every bit set where there is none */
    covey_chunk_moves terrain;
} covey_field_chunk;

/* Both give one reference, or NULL if there is no memory. A new sheet has no cell reached. */
covey_field_chunk *covey_field_chunk_new(const covey_allocator *allocator, covey_flood_plan plan,
                                         uint32_t chunk, bool wide);
/* The copy is wide if the original is, too. */
covey_field_chunk *covey_field_chunk_copy(const covey_allocator *allocator,
                                          const covey_field_chunk *original, bool wide);
/* Both allow NULL. */
covey_field_chunk *covey_field_chunk_retain(covey_field_chunk *sheet);
void covey_field_chunk_release(covey_field_chunk *sheet, const covey_allocator *allocator);

size_t covey_field_chunk_size(bool wide);
/* Makes `count` spots unreached, from `first` on. */
void covey_field_chunk_reset(covey_field_chunk *sheet, uint32_t first, uint32_t count);

/* Of the reached cells. One sheet's sum fits in 64 bits, though a field's may not. */
typedef struct covey_field_chunk_totals {
    uint64_t reached, sum, most;
} covey_field_chunk_totals;

/* Zeros for NULL. */
covey_field_chunk_totals covey_field_chunk_sum(const covey_field_chunk *sheet);

/* A NULL sheet has no cell reached. */
static inline uint64_t covey_field_chunk_get(const covey_field_chunk *sheet, uint32_t spot)
{
    if (!sheet)
        return COVEY_UNREACHED;
    if (sheet->wide)
        return ((const uint64_t *)sheet->distances)[spot];
    uint32_t distance = ((const uint32_t *)sheet->distances)[spot];
    return distance == UINT32_MAX ? COVEY_UNREACHED : distance;
}

typedef struct covey_flood_field {
    atomic_size_t references;
    covey_flood_plan plan;
    uint64_t digest; /* of the plan, which decides every distance */
    uint64_t visits;
    covey_field_chunk *sheets[]; /* by chunk; NULL where the flood never came */
} covey_flood_field;

/* With no cell reached, and one reference. NULL if there is no memory. */
covey_flood_field *covey_flood_field_new(const covey_allocator *allocator, covey_flood_plan plan);
/* Both allow NULL. */
covey_flood_field *covey_flood_field_retain(covey_flood_field *field);
void covey_flood_field_release(covey_flood_field *field, const covey_allocator *allocator);

/* Whether a field, which may be NULL, can be repaired into that of another plan. */
static inline bool covey_flood_can_repair(const covey_flood_field *field, covey_flood_plan plan)
{
    return field && covey_flood_specs_equal(field->plan.aim, plan.aim) &&
           field->plan.map->width == plan.map->width && field->plan.map->height == plan.map->height;
}

/* The memory that a field does not share with `other`, which may be NULL. */
size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other);

/* Zeros for NULL. */
covey_flood_totals covey_flood_field_totals(const covey_flood_field *field);

static inline uint64_t covey_flood_field_get(const covey_flood_field *field, uint32_t cell)
{
    return covey_field_chunk_get(field->sheets[covey_chunk_of(field->plan.map, cell)],
                                 covey_index_in_chunk(cell));
}

/* How a cell stands with its neighbours in a field. */

/* A cell and the neighbours that it can step to. The arrays are set only for those moves. */
typedef struct covey_neighbourhood {
    uint64_t distance;
    uint32_t moves;
    uint32_t costs[COVEY_DIRECTIONS];
    uint64_t distances[COVEY_DIRECTIONS];
} covey_neighbourhood;

/* For a cell on the map. One in a chunk with no sheet has no moves. */
void covey_flood_field_neighbourhood(const covey_flood_field *field, uint32_t cell,
                                     covey_neighbourhood *outlook);

/* The cell's distance by way of that neighbour. */
static inline uint64_t covey_neighbourhood_distance_via(const covey_neighbourhood *outlook,
                                                        uint32_t direction)
{
    uint64_t there = outlook->distances[direction];
    return there == COVEY_UNREACHED ? there : there + outlook->costs[direction];
}

/* The directions of the neighbours that are nearer than a reached cell by at least the cost of the
 * step. In a finished field none is nearer by more. */
uint32_t covey_flood_field_parents(const covey_flood_field *field, uint32_t cell);

/* For any cell word. A NULL field reaches no cell. */
covey_way covey_flood_field_way(const covey_flood_field *field, uint32_t cell);

#endif
