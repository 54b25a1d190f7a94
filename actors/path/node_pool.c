/* Allocates and resets a node pool, whose arrays share one block of memory. */
#include "actors/path/node_pool.h"

#include <string.h>

#define BLOCKS_IN_A_WORD (64 / COVEY_NODE_BLOCK)

/* There is one more word than the cells need, since an arrival writes past the last used word. */
static size_t words_for(const covey_map *map)
{
    return ((size_t)map->width * map->height + 63) / 64 + 1;
}

size_t covey_node_pool_size(const covey_map *map)
{
    return words_for(map) * (sizeof(uint64_t) + (1 + BLOCKS_IN_A_WORD) * sizeof(uint32_t) +
                             64 * (sizeof(uint32_t) + sizeof(uint8_t)));
}

bool covey_node_pool_init(covey_node_pool *nodes, const covey_map *map,
                          const covey_allocator *allocator)
{
    size_t words = words_for(map);
    *nodes = (covey_node_pool){.width = (int32_t)map->width};
    nodes->reached = covey_allocate(allocator, covey_node_pool_size(map), 1);
    if (!nodes->reached)
        return false;
    nodes->blocks = (uint32_t *)(nodes->reached + words);
    nodes->used_words = nodes->blocks + words * BLOCKS_IN_A_WORD;
    nodes->costs = nodes->used_words + words;
    nodes->headings = (uint8_t *)(nodes->costs + words * 64);
    memset(nodes->reached, 0, words * sizeof *nodes->reached);
    memset(nodes->blocks, 0, words * BLOCKS_IN_A_WORD * sizeof *nodes->blocks);
    return true;
}

void covey_node_pool_clear(covey_node_pool *nodes, const covey_allocator *allocator)
{
    covey_release(allocator, nodes->reached);
    *nodes = (covey_node_pool){0};
}

void covey_node_pool_reset(covey_node_pool *nodes)
{
    for (size_t i = 0; i < nodes->word_count; i++)
        nodes->reached[nodes->used_words[i]] = 0;
    nodes->word_count = nodes->node_count = 0;
}
