/* A search's nodes. For each cell that it has reached, a node holds the cost and the direction of
 * arrival.
 *
 * Nodes are handed out as they are needed, for a block of neighbouring cells at a time, so that
 * searches use the same few pages of memory wherever they go. Resetting the pool costs in
 * proportion to the cells that were reached. */
#ifndef COVEY_ACTORS_PATH_NODE_POOL_H
#define COVEY_ACTORS_PATH_NODE_POOL_H

#include "actors/inline.h"
#include "actors/map/map.h"

/* A direction of travel as a number below 9. The start of a path has the heading of (0, 0). */
#define COVEY_HEADING(dx, dy) (((dy) + 1) * 3 + (dx) + 1)

#define COVEY_NODE_BLOCK 16

typedef struct covey_node_pool {
    int32_t width;
    uint64_t *reached;    /* a bit for each cell */
    uint32_t *used_words; /* the indices of the words of `reached` that are not 0 */
    uint32_t *blocks;     /* the first node of each block that has a reached cell */
    uint32_t *costs;      /* by node: the low 32 bits of its cost */
    uint8_t *headings;    /* by node: the heading of its last step */
    size_t word_count, node_count;
} covey_node_pool;

size_t covey_node_pool_size(const covey_map *map);
/* Returns false if memory runs out. */
bool covey_node_pool_init(covey_node_pool *nodes, const covey_map *map,
                          const covey_allocator *allocator);
void covey_node_pool_clear(covey_node_pool *nodes, const covey_allocator *allocator);
void covey_node_pool_reset(covey_node_pool *nodes);

INLINE uint32_t covey_node_pool_index(const covey_node_pool *nodes, int32_t x, int32_t y)
{
    return (uint32_t)(y * nodes->width + x);
}

INLINE bool covey_node_pool_has(const covey_node_pool *nodes, uint32_t index)
{
    return nodes->reached[index / 64] >> index % 64 & 1;
}

/* Returns the node of a cell that has been reached. */
INLINE uint32_t covey_node_pool_node(const covey_node_pool *nodes, uint32_t index)
{
    return nodes->blocks[index / COVEY_NODE_BLOCK] + index % COVEY_NODE_BLOCK;
}

/* Compares the low bits of two costs that differ by less than 2^31. */
INLINE bool covey_is_cheaper(uint32_t cost, uint32_t than)
{
    return (cost - than) >> 31;
}

/* Records an arrival and returns true, unless the cell has already been reached at least as
 * cheaply. */
INLINE bool covey_node_pool_improve(covey_node_pool *nodes, int32_t x, int32_t y, uint32_t cost,
                                    int32_t heading)
{
    uint32_t index = covey_node_pool_index(nodes, x, y), node = covey_node_pool_node(nodes, index);
    uint64_t word = nodes->reached[index / 64];
    if (word >> index % 64 & 1) {
        if (!covey_is_cheaper(cost, nodes->costs[node]))
            return false;
    } else {
        uint32_t place = index % COVEY_NODE_BLOCK;
        bool is_new = !(word >> (index % 64 - place) & ((1U << COVEY_NODE_BLOCK) - 1));
        node += ((uint32_t)nodes->node_count + place - node) & -(uint32_t)is_new;
        nodes->node_count += (size_t)is_new * COVEY_NODE_BLOCK;
        nodes->blocks[index / COVEY_NODE_BLOCK] = node - place;
        nodes->used_words[nodes->word_count] = index / 64;
        nodes->word_count += !word;
        nodes->reached[index / 64] = word | UINT64_C(1) << index % 64;
    }
    nodes->costs[node] = cost;
    nodes->headings[node] = (uint8_t)heading;
    return true;
}

#endif
