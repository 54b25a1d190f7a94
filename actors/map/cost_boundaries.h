/* A seam is an open cell with an open neighbour, of its eight, that has another cost. */
#ifndef COVEY_ACTORS_MAP_COST_BOUNDARIES_H
#define COVEY_ACTORS_MAP_COST_BOUNDARIES_H

#include "actors/map/map.h"

/* The seams of a chunk, as bit rows. They depend on the chunk and the eight around it. */
void covey_map_cost_boundaries(const covey_map *map, uint32_t across, uint32_t down,
                               uint64_t rows[COVEY_CHUNK_SIDE]);

#endif
