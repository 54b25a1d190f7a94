/* A seam is an open cell with an open neighbour, of its eight, that has another cost. */
#ifndef COVEY_ACTORS_MAP_REGIONS_H
#define COVEY_ACTORS_MAP_REGIONS_H

#include <stdint.h>

#include "actors/map/map.h"

/* The seams of a chunk, as bit rows. They depend on the chunk and the eight around it. */
void covey_map_cost_boundaries(const covey_map *map, uint32_t across, uint32_t down,
                               uint64_t rows[COVEY_CHUNK_SIDE]);

/* Disjoint sets of numbers. Each number's parent is no higher than itself. */

static inline void covey_union_find_begin(uint32_t *parents, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
}

static inline uint32_t covey_union_find_root(uint32_t *parents, uint32_t number)
{
    while (parents[number] != number)
        number = parents[number] = parents[parents[number]];
    return number;
}

static inline void covey_union_find_join(uint32_t *parents, uint32_t one, uint32_t other)
{
    one = covey_union_find_root(parents, one);
    other = covey_union_find_root(parents, other);
    if (one < other)
        parents[other] = one;
    else
        parents[one] = other;
}

/* Replaces each parent with the number of its set, counted from 0. Returns how many there are. */
static inline uint32_t covey_union_find_number(uint32_t *parents, uint32_t count)
{
    uint32_t sets = 0;
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[i] == i ? sets++ : parents[parents[i]];
    return sets;
}

#endif
