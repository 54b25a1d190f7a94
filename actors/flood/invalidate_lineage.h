/* The parents of all the cells of one chunk, as rows of bits, so that a repair can follow them 64
 * cells at a time. */
#ifndef COVEY_ACTORS_FLOOD_INVALIDATE_LINEAGE_H
#define COVEY_ACTORS_FLOOD_INVALIDATE_LINEAGE_H

#include "actors/flood/field.h"

/* Bit x is for the cell in column x. */
typedef struct covey_flood_lineage_row {
    uint64_t parents[COVEY_DIRECTIONS]; /* it has a parent in that direction */
    uint64_t reached;
    uint64_t goals; /* it has a distance of 0, and can still be used */
} covey_flood_lineage_row;

/* For a chunk that has a sheet. */
void covey_flood_lineage_trace(covey_flood_lineage_row rows[COVEY_CHUNK_SIDE],
                               const covey_flood_field *field, uint32_t chunk);

#endif
