/* How a cell stands with its neighbours in a field. */
#ifndef COVEY_ACTORS_FLOOD_OUTLOOK_H
#define COVEY_ACTORS_FLOOD_OUTLOOK_H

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

/* Sets of directions. A cell's parents are at least a step's cost nearer than it, and its children
 * at least that much farther. In a finished field none is more. */
typedef struct covey_flood_kin {
    uint32_t parents, children;
} covey_flood_kin;

/* For a cell that has been reached. */
covey_flood_kin covey_flood_field_kin(const covey_flood_field *field, uint32_t cell);

/* For any cell word. A NULL field reaches no cell. */
covey_way covey_flood_field_way(const covey_flood_field *field, uint32_t cell);

/* Whether all a spot's neighbours can be read straight from its sheet, as 32 bits. */
static inline bool covey_flood_is_inland(const covey_flood_sheet *sheet, uint32_t spot)
{
    return !sheet->wide && !covey_exits_of(spot);
}

/* The same kin for an inland spot, without a branch. `costs` are its chunk's. */
static inline covey_flood_kin covey_flood_inland_kin(const covey_flood_sheet *sheet,
                                                     const uint8_t *costs, uint32_t spot)
{
    const uint32_t *distances = sheet->distances;
    uint32_t moves = sheet->terrain.moves[spot];
    covey_flood_kin kin = {0};
#pragma GCC unroll 8
    for (uint32_t direction = COVEY_DIRECTIONS; direction--;) {
        uint32_t there = covey_spot_beside(spot, direction);
        int64_t cost = covey_compass_cost(direction, costs[spot] + costs[there]);
        int64_t drop = (int64_t)distances[spot] - distances[there];
        kin.parents = 2 * kin.parents + (drop >= cost);
        kin.children = 2 * kin.children + ((-drop >= cost) & (distances[there] != UINT32_MAX));
    }
    return (covey_flood_kin){kin.parents & moves, kin.children & moves};
}

#endif
