/* What a search knows of each cell that it has reached: at what cost, and from which direction.
 * Forgetting a search costs in proportion to the cells that it reached. */
#ifndef COVEY_ACTORS_PATH_TRAIL_H
#define COVEY_ACTORS_PATH_TRAIL_H

#include "actors/map/map.h"
#include "actors/path/plane.h"

/* A direction of travel as a number below 9. A start has that of (0, 0). */
#define COVEY_HEADING(dx, dy) (((dy) + 1) * 3 + (dx) + 1)

typedef struct covey_trail {
    int32_t width;
    uint64_t *reached;    /* a bit for each cell; the next two mean nothing without it */
    uint32_t *costs;      /* the low 32 bits */
    uint8_t *headings;    /* of the last step */
    uint32_t *used_words; /* those of `reached` that are not 0 */
    size_t used_count;
} covey_trail;

size_t covey_trail_size(const covey_map *map);
/* False if there is no memory. */
bool covey_trail_make(covey_trail *trail, const covey_map *map, const covey_allocator *allocator);
void covey_trail_release(covey_trail *trail, const covey_allocator *allocator);
void covey_trail_forget(covey_trail *trail);

/* Gives a heading to each cell that the jumps to `goal` passed over. */
void covey_trail_fill_jumps(covey_trail *trail, uint32_t goal);
/* The cells from the start to `goal`. They take the place of the costs, until the next search. */
uint32_t *covey_trail_cells(covey_trail *trail, uint32_t goal, size_t *count);

COVEY_INLINE uint32_t covey_trail_index(const covey_trail *trail, int32_t x, int32_t y)
{
    return (uint32_t)(y * trail->width + x);
}

COVEY_INLINE bool covey_trail_has(const covey_trail *trail, uint32_t index)
{
    return trail->reached[index / 64] >> index % 64 & 1;
}

/* Compares the low bits of two costs that differ by less than 2^31. */
COVEY_INLINE bool covey_is_cheaper(uint32_t cost, uint32_t than)
{
    return (cost - than) >> 31;
}

/* Records an arrival, unless one that was no dearer came before. */
COVEY_INLINE bool covey_trail_improve(covey_trail *trail, int32_t x, int32_t y, uint32_t cost,
                                      int32_t heading)
{
    uint32_t index = covey_trail_index(trail, x, y);
    uint64_t word = trail->reached[index / 64];
    if (word >> index % 64 & 1 && !covey_is_cheaper(cost, trail->costs[index]))
        return false;
    trail->used_words[trail->used_count] = index / 64;
    trail->used_count += !word;
    trail->reached[index / 64] = word | UINT64_C(1) << index % 64;
    trail->costs[index] = cost;
    trail->headings[index] = (uint8_t)heading;
    return true;
}

#endif
