/* A cost boundary is an open cell that differs in cost from an open cell among its eight
 * neighbours. Jump point search cannot jump over one. */
#ifndef COVEY_ACTORS_MAP_COST_BOUNDARIES_H
#define COVEY_ACTORS_MAP_COST_BOUNDARIES_H

#include "actors/map/map.h"

/* Computes a chunk's cost boundaries as bit rows. They depend on that chunk and on the eight around
 * it. */
void covey_map_cost_boundaries(const covey_map *map, uint32_t across, uint32_t down,
                               uint64_t rows[COVEY_CHUNK_SIDE]);

#endif
