/* What a search knows of each cell that it has reached: at what cost, and from which direction.
 *
 * Those marks are handed out a block of neighbouring cells at a time, in order of need, so that
 * searches keep to the same few pages wherever they go. Forgetting a search costs in proportion to
 * the cells that it reached. */
#ifndef COVEY_ACTORS_PATH_NODE_POOL_H
#define COVEY_ACTORS_PATH_NODE_POOL_H

#include "actors/map/map.h"
#include "actors/path/bit_grid.h"

/* A direction of travel as a number below 9. A start has that of (0, 0). */
#define COVEY_HEADING(dx, dy) (((dy) + 1) * 3 + (dx) + 1)

#define COVEY_TRAIL_BLOCK 16

typedef struct covey_trail {
    int32_t width;
    uint64_t *reached;    /* a bit for each cell */
    uint32_t *used_words; /* those of `reached` that are not 0 */
    uint32_t *blocks;     /* the first mark of each block in which a cell has been reached */
    uint32_t *costs;      /* by mark: the low 32 bits */
    uint8_t *headings;    /* by mark: that of the last step */
    size_t word_count, mark_count;
} covey_trail;

size_t covey_trail_size(const covey_map *map);
/* False if there is no memory. */
bool covey_trail_make(covey_trail *trail, const covey_map *map, const covey_allocator *allocator);
void covey_trail_release(covey_trail *trail, const covey_allocator *allocator);
void covey_trail_forget(covey_trail *trail);

INLINE uint32_t covey_trail_index(const covey_trail *trail, int32_t x, int32_t y)
{
    return (uint32_t)(y * trail->width + x);
}

INLINE bool covey_trail_has(const covey_trail *trail, uint32_t index)
{
    return trail->reached[index / 64] >> index % 64 & 1;
}

/* Of a cell that has been reached. */
INLINE uint32_t covey_trail_mark(const covey_trail *trail, uint32_t index)
{
    return trail->blocks[index / COVEY_TRAIL_BLOCK] + index % COVEY_TRAIL_BLOCK;
}

/* Compares the low bits of two costs that differ by less than 2^31. */
INLINE bool covey_is_cheaper(uint32_t cost, uint32_t than)
{
    return (cost - than) >> 31;
}

/* Records an arrival, unless one that was no dearer came before. */
INLINE bool covey_trail_improve(covey_trail *trail, int32_t x, int32_t y, uint32_t cost,
                                int32_t heading)
{
    uint32_t index = covey_trail_index(trail, x, y), mark = covey_trail_mark(trail, index);
    uint64_t word = trail->reached[index / 64];
    if (word >> index % 64 & 1) {
        if (!covey_is_cheaper(cost, trail->costs[mark]))
            return false;
    } else {
        uint32_t place = index % COVEY_TRAIL_BLOCK;
        bool is_new = !(word >> (index % 64 - place) & ((1U << COVEY_TRAIL_BLOCK) - 1));
        mark += ((uint32_t)trail->mark_count + place - mark) & -(uint32_t)is_new;
        trail->mark_count += (size_t)is_new * COVEY_TRAIL_BLOCK;
        trail->blocks[index / COVEY_TRAIL_BLOCK] = mark - place;
        trail->used_words[trail->word_count] = index / 64;
        trail->word_count += !word;
        trail->reached[index / 64] = word | UINT64_C(1) << index % 64;
    }
    trail->costs[mark] = cost;
    trail->headings[mark] = (uint8_t)heading;
    return true;
}

#endif
