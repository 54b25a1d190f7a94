/* Disjoint sets of numbers, as an array of parents. A number's parent is never higher than the
 * number itself. */
#ifndef COVEY_ACTORS_MAP_UNION_FIND_H
#define COVEY_ACTORS_MAP_UNION_FIND_H

#include <stdint.h>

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
