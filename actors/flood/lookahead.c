/* Follows a field in straight lines, and caches what it finds. */
#include "actors/flood/lookahead.h"

/* Whether the step from a reached cell in that direction leads to one of its best parents. */
static bool leads_to_parent(const covey_flood_field *field, uint32_t cell, uint32_t direction)
{
    const covey_map *map = field->plan.map;
    const uint32_t chunk = covey_chunk_of(map, cell), index = covey_index_in_chunk(cell);
    const covey_field_chunk *field_chunk = field->chunks[chunk];
    const uint8_t *costs = covey_chunk_costs(map, chunk);
    const bool can_move = field_chunk->chunk_moves.moves[index] >> direction & 1;
    if (!field_chunk->wide && !covey_exits_of(index)) {
        const uint32_t *distances = field_chunk->distances,
                       there = covey_index_beside(index, direction);
        return can_move &
               (distances[there] + covey_step_cost(direction, costs[index] + costs[there]) ==
                distances[index]);
    }
    const uint32_t there = covey_cell_beside(cell, direction);
    return can_move &&
           covey_flood_field_get(field, there) +
                   covey_step_cost(direction, costs[index] + covey_cost_of(map, there)) ==
               covey_field_chunk_get(field_chunk, index);
}

/* A tie goes to the first of the parents. */
static uint32_t longest_line_end(const covey_flood_field *field, uint32_t cell, uint32_t parents,
                                 uint32_t most)
{
    uint32_t best = cell, longest = 0;
    do {
        const uint32_t direction = covey_directions_pop(&parents);
        uint32_t end = covey_cell_beside(cell, direction), steps = 1;
        for (; steps < most && leads_to_parent(field, end, direction); steps++)
            end = covey_cell_beside(end, direction);
        best = steps > longest ? end : best;
        longest = steps > longest ? steps : longest;
    } while (parents && longest < most);
    return best;
}

covey_way covey_flood_way_ahead(const covey_flood_field *field, uint32_t cell, uint32_t lookahead,
                                covey_way_cache *cache)
{
    if (!field)
        return (covey_way){0};
    const uint64_t key = field->digest ^ ((uint64_t)lookahead << 32 | cell);
    /* An odd stride keeps the cells of a patch apart, and the digest keeps fields apart. */
    struct covey_cached_way *entry =
        &cache->entries[(field->digest + covey_cell_x(cell) + 97 * (uint64_t)covey_cell_y(cell)) %
                        COVEY_WAY_CACHE_SIZE];
    if (entry->key != key) {
        *entry = (struct covey_cached_way){key, covey_flood_field_way(field, cell)};
        if (entry->way.parents)
            entry->way.next = longest_line_end(field, cell, entry->way.parents, lookahead);
    }
    return entry->way;
}
