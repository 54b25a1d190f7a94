/* The parts of the hash map that need not be inline: growing it and emptying it. */
#include "runtime/base/hash_map.h"

#define FIRST_CAPACITY 16
/* A reset frees a map that has more than this much capacity for each entry. */
#define MOST_CAPACITY_PER_ENTRY 16

bool covey_hash_map_grow(covey_hash_map *map, covey_hash_shape shape,
                         const covey_allocator *allocator)
{
    size_t capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    covey_hash_map grown = {covey_allocate_zeroed(allocator, capacity, shape.entry_size),
                            map->count, capacity};
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const uint64_t *entry = covey_hash_map_at(map, shape, i);
        if (entry[0])
            memcpy(covey_hash_map_probe(&grown, shape, entry), entry, shape.entry_size);
    }
    covey_release(allocator, map->entries);
    *map = grown;
    return true;
}

void covey_hash_map_reset(covey_hash_map *map, covey_hash_shape shape,
                          const covey_allocator *allocator)
{
    if (!map->count)
        return;
    if (map->capacity > MOST_CAPACITY_PER_ENTRY * (map->count + 1))
        covey_hash_map_clear(map, allocator);
    else
        memset(map->entries, 0, map->capacity * shape.entry_size);
    map->count = 0;
}

void covey_hash_map_clear(covey_hash_map *map, const covey_allocator *allocator)
{
    covey_release(allocator, map->entries);
    *map = (covey_hash_map){0};
}
