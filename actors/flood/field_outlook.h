/* How a cell stands with its neighbours in a field. */
#ifndef COVEY_ACTORS_FLOOD_FIELD_OUTLOOK_H
#define COVEY_ACTORS_FLOOD_FIELD_OUTLOOK_H

#include "actors/flood/field.h"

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

/* The directions of the neighbours that are nearer than a reached cell by at least the cost of the
 * step. In a finished field none is nearer by more. */
uint32_t covey_flood_field_parents(const covey_flood_field *field, uint32_t cell);

/* For any cell word. A NULL field reaches no cell. */
covey_way covey_flood_field_way(const covey_flood_field *field, uint32_t cell);

#endif
