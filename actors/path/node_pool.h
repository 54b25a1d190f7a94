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

#define COVEY_NODE_BLOCK 16

typedef struct covey_node_pool {
    int32_t width;
    uint64_t *reached;    /* a bit for each cell */
    uint32_t *used_words; /* those of `reached` that are not 0 */
    uint32_t *blocks;     /* the first mark of each block in which a cell has been reached */
    uint32_t *costs;      /* by mark: the low 32 bits */
    uint8_t *headings;    /* by mark: that of the last step */
    size_t word_count, mark_count;
} covey_node_pool;

size_t covey_node_pool_size(const covey_map *map);
/* False if there is no memory. */
bool covey_node_pool_init(covey_node_pool *trail, const covey_map *map,
                          const covey_allocator *allocator);
void covey_node_pool_clear(covey_node_pool *trail, const covey_allocator *allocator);
void covey_node_pool_reset(covey_node_pool *trail);

INLINE uint32_t covey_node_pool_index(const covey_node_pool *trail, int32_t x, int32_t y)
{
    return (uint32_t)(y * trail->width + x);
}

INLINE bool covey_node_pool_has(const covey_node_pool *trail, uint32_t index)
{
    return trail->reached[index / 64] >> index % 64 & 1;
}

/* Of a cell that has been reached. */
INLINE uint32_t covey_node_pool_node(const covey_node_pool *trail, uint32_t index)
{
    return trail->blocks[index / COVEY_NODE_BLOCK] + index % COVEY_NODE_BLOCK;
}

/* Compares the low bits of two costs that differ by less than 2^31. */
INLINE bool covey_is_cheaper(uint32_t cost, uint32_t than)
{
    return (cost - than) >> 31;
}

/* Records an arrival, unless one that was no dearer came before. */
INLINE bool covey_node_pool_improve(covey_node_pool *trail, int32_t x, int32_t y, uint32_t cost,
                                    int32_t heading)
{
    uint32_t index = covey_node_pool_index(trail, x, y), mark = covey_node_pool_node(trail, index);
    uint64_t word = trail->reached[index / 64];
    if (word >> index % 64 & 1) {
        if (!covey_is_cheaper(cost, trail->costs[mark]))
            return false;
    } else {
        uint32_t place = index % COVEY_NODE_BLOCK;
        bool is_new = !(word >> (index % 64 - place) & ((1U << COVEY_NODE_BLOCK) - 1));
        mark += ((uint32_t)trail->mark_count + place - mark) & -(uint32_t)is_new;
        trail->mark_count += (size_t)is_new * COVEY_NODE_BLOCK;
        trail->blocks[index / COVEY_NODE_BLOCK] = mark - place;
        trail->used_words[trail->word_count] = index / 64;
        trail->word_count += !word;
        trail->reached[index / 64] = word | UINT64_C(1) << index % 64;
    }
    trail->costs[mark] = cost;
    trail->headings[mark] = (uint8_t)heading;
    return true;
}

#endif
