/* A field: each cell's distance from the nearest goal. Once flooded it never changes, and any
 * thread may read it. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_H
#define COVEY_ACTORS_FLOOD_FIELD_H

#include "actors/flood/sheet.h"

#include <covey/flood.h>

typedef struct covey_flood_field {
    atomic_size_t references;
    covey_flood_plan plan;
    uint64_t visits;
    covey_flood_sheet *sheets[]; /* by chunk; NULL where the flood never came */
} covey_flood_field;

/* With no cell reached, and one reference. NULL if there is no memory. */
covey_flood_field *covey_flood_field_new(const covey_allocator *allocator, covey_flood_plan plan);
/* Both allow NULL. */
covey_flood_field *covey_flood_field_retain(covey_flood_field *field);
void covey_flood_field_release(covey_flood_field *field, const covey_allocator *allocator);

/* The memory that a field does not share with `other`, which may be NULL. */
size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other);

/* A NULL field reaches no cell. */
covey_way covey_flood_field_way(const covey_flood_field *field, uint32_t cell);
covey_flood_totals covey_flood_field_totals(const covey_flood_field *field);

/* A cell and the neighbours that it can step to. The arrays are set only for those moves. */
typedef struct covey_flood_outlook {
    uint64_t distance;
    uint32_t moves;
    uint32_t costs[COVEY_DIRECTIONS];
    uint64_t distances[COVEY_DIRECTIONS];
} covey_flood_outlook;

/* For a cell on the map. One in a chunk with no sheet has no moves. */
void covey_flood_field_look(const covey_flood_field *field, uint32_t cell,
                            covey_flood_outlook *outlook);

/* The cell's distance by way of that neighbour. */
static inline uint64_t covey_flood_outlook_through(const covey_flood_outlook *outlook,
                                                   uint32_t direction)
{
    uint64_t there = outlook->distances[direction];
    return there == COVEY_UNREACHED ? there : there + outlook->costs[direction];
}

static inline uint64_t covey_flood_field_get(const covey_flood_field *field, uint32_t cell)
{
    return covey_flood_sheet_get(field->sheets[covey_chunk_of(field->plan.map, cell)],
                                 covey_spot_of(cell));
}

#endif
