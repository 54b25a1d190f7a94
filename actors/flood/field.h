/* A field: each cell's distance from the nearest goal. Once flooded it never changes, and any
 * thread may read it. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_H
#define COVEY_ACTORS_FLOOD_FIELD_H

#include "actors/flood/field_sheet.h"

#include <covey/flood.h>

typedef struct covey_flood_field {
    atomic_size_t references;
    covey_flood_plan plan;
    uint64_t digest; /* of the plan, which decides every distance */
    uint64_t visits;
    covey_flood_sheet *sheets[]; /* by chunk; NULL where the flood never came */
} covey_flood_field;

/* With no cell reached, and one reference. NULL if there is no memory. */
covey_flood_field *covey_flood_field_new(const covey_allocator *allocator, covey_flood_plan plan);
/* Both allow NULL. */
covey_flood_field *covey_flood_field_retain(covey_flood_field *field);
void covey_flood_field_release(covey_flood_field *field, const covey_allocator *allocator);

/* Whether a field, which may be NULL, can be repaired into that of another plan. */
static inline bool covey_flood_can_repair(const covey_flood_field *field, covey_flood_plan plan)
{
    return field && covey_flood_aims_agree(field->plan.aim, plan.aim) &&
           field->plan.map->width == plan.map->width && field->plan.map->height == plan.map->height;
}

/* The memory that a field does not share with `other`, which may be NULL. */
size_t covey_flood_field_size(const covey_flood_field *field, const covey_flood_field *other);

/* Zeros for NULL. */
covey_flood_totals covey_flood_field_totals(const covey_flood_field *field);

static inline uint64_t covey_flood_field_get(const covey_flood_field *field, uint32_t cell)
{
    return covey_flood_sheet_get(field->sheets[covey_chunk_of(field->plan.map, cell)],
                                 covey_spot_of(cell));
}

#endif
