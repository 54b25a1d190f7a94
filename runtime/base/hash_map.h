/* A hash map with open addressing and linear probing.
 *
 * An entry is a struct that begins with its key, which is one or more uint64_t words. The first
 * word of a key must not be 0, since that marks a free entry. A set is a map whose entries hold
 * nothing but the key.
 *
 * Every call takes the shape of the entries. Pass a constant, so that the compiler can specialise
 * the inline functions for it. There is no way to iterate, so no result can depend on the order of
 * the entries, and a key may safely contain an address. */
#ifndef COVEY_RUNTIME_BASE_HASH_MAP_H
#define COVEY_RUNTIME_BASE_HASH_MAP_H

#include <covey/base.h>

#include <string.h>

#include "runtime/base/mix.h"

typedef struct covey_hash_shape {
    size_t key_words;
    size_t entry_size; /* in bytes, including the key */
} covey_hash_shape;

/* A map of all zeros is empty. It is never more than half full. */
typedef struct covey_hash_map {
    void *entries;
    size_t count;
    size_t capacity; /* 0 or a power of two */
} covey_hash_map;

/* ---- Internals of the inline functions ---- */

static inline uint64_t *covey_hash_map_at(const covey_hash_map *map, covey_hash_shape shape,
                                          size_t index)
{
    return (void *)((unsigned char *)map->entries + index * shape.entry_size);
}

/* Returns the index at which the search for a key begins. */
static inline size_t covey_hash_map_home(const covey_hash_map *map, covey_hash_shape shape,
                                         const uint64_t *key)
{
    uint64_t hash = key[0];
    for (size_t i = 1; i < shape.key_words; i++)
        hash = hash * 0x9e3779b97f4a7c15 + key[i];
    return (size_t)covey_mix(hash) & (map->capacity - 1);
}

/* Returns the entry that has the key, or else the free entry where it would go. */
static inline uint64_t *covey_hash_map_probe(const covey_hash_map *map, covey_hash_shape shape,
                                             const uint64_t *key)
{
    for (size_t at = covey_hash_map_home(map, shape, key);; at = (at + 1) & (map->capacity - 1)) {
        uint64_t *entry = covey_hash_map_at(map, shape, at);
        size_t matched = 0;
        while (matched < shape.key_words && entry[matched] == key[matched])
            matched++;
        if (matched == shape.key_words || !entry[0])
            return entry;
    }
}

bool covey_hash_map_grow(covey_hash_map *map, covey_hash_shape shape,
                         const covey_allocator *allocator);

/* ---- The interface ----
 *
 * A pointer to an entry is valid until the next insertion or removal. */

/* Returns the entry that has the key, or NULL. */
static inline void *covey_hash_map_find(const covey_hash_map *map, covey_hash_shape shape,
                                        const uint64_t *key)
{
    uint64_t *entry = map->count ? covey_hash_map_probe(map, shape, key) : NULL;
    return entry && entry[0] ? entry : NULL;
}

/* Returns the entry that has the key. If there is none, it adds one with zeros after the key, and
 * the map's count goes up. Returns NULL if there is no memory. */
static inline void *covey_hash_map_insert(covey_hash_map *map, covey_hash_shape shape,
                                          const covey_allocator *allocator, const uint64_t *key)
{
    if (map->count >= map->capacity / 2 && !covey_hash_map_grow(map, shape, allocator))
        return NULL;
    uint64_t *entry = covey_hash_map_probe(map, shape, key);
    if (!entry[0]) {
        memcpy(entry, key, shape.key_words * sizeof *key);
        map->count++;
    }
    return entry;
}

/* Removes an entry that covey_hash_map_find or covey_hash_map_insert returned. */
static inline void covey_hash_map_remove(covey_hash_map *map, covey_hash_shape shape,
                                         const void *entry)
{
    size_t mask = map->capacity - 1;
    size_t gap = (size_t)((const char *)entry - (const char *)map->entries) / shape.entry_size;
    /* A search stops at a gap, so each later entry whose search passes this one moves into it. */
    for (size_t at = (gap + 1) & mask; *covey_hash_map_at(map, shape, at); at = (at + 1) & mask) {
        const uint64_t *later = covey_hash_map_at(map, shape, at);
        if (((at - covey_hash_map_home(map, shape, later)) & mask) >= ((at - gap) & mask)) {
            memcpy(covey_hash_map_at(map, shape, gap), later, shape.entry_size);
            gap = at;
        }
    }
    memset(covey_hash_map_at(map, shape, gap), 0, shape.entry_size);
    map->count--;
}

/* Removes every entry. It keeps the memory for reuse unless that is far more than the entries
 * needed, so its cost follows the number of entries and not the most that there have ever been. */
void covey_hash_map_reset(covey_hash_map *map, covey_hash_shape shape,
                          const covey_allocator *allocator);

/* Frees the memory, and leaves the map empty and usable. */
void covey_hash_map_clear(covey_hash_map *map, const covey_allocator *allocator);

#endif
