#include "actors/path/node_pool.h"

#define BLOCKS_IN_A_WORD (64 / COVEY_NODE_BLOCK)

/* One more than the cells need, since an arrival writes past the last used word. */
static size_t words_for(const covey_map *map)
{
    return ((size_t)map->width * map->height + 63) / 64 + 1;
}

size_t covey_node_pool_size(const covey_map *map)
{
    return words_for(map) * (sizeof(uint64_t) + (1 + BLOCKS_IN_A_WORD) * sizeof(uint32_t) +
                             64 * (sizeof(uint32_t) + sizeof(uint8_t)));
}

bool covey_node_pool_init(covey_node_pool *trail, const covey_map *map,
                          const covey_allocator *allocator)
{
    size_t words = words_for(map);
    *trail = (covey_node_pool){.width = (int32_t)map->width};
    trail->reached = covey_allocate(allocator, covey_node_pool_size(map), 1);
    if (!trail->reached)
        return false;
    trail->blocks = (uint32_t *)(trail->reached + words);
    trail->used_words = trail->blocks + words * BLOCKS_IN_A_WORD;
    trail->costs = trail->used_words + words;
    trail->headings = (uint8_t *)(trail->costs + words * 64);
    memset(trail->reached, 0, words * sizeof *trail->reached);
    memset(trail->blocks, 0, words * BLOCKS_IN_A_WORD * sizeof *trail->blocks);
    return true;
}

void covey_node_pool_clear(covey_node_pool *trail, const covey_allocator *allocator)
{
    covey_release(allocator, trail->reached);
    *trail = (covey_node_pool){0};
}

void covey_node_pool_reset(covey_node_pool *trail)
{
    for (size_t i = 0; i < trail->word_count; i++)
        trail->reached[trail->used_words[i]] = 0;
    trail->word_count = trail->mark_count = 0;
}
