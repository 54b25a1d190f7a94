/* The arena allocator that holds mail. It allocates by moving a pointer, and frees everything at
 * once.
 *
 * All the arenas of a runtime draw their chunks from one pool, so memory that one round has
 * finished with serves the next, and a steady run stops allocating. A shard gets its own chunks
 * back first, since they are in its core's cache. */
#ifndef COVEY_RUNTIME_BASE_ARENA_H
#define COVEY_RUNTIME_BASE_ARENA_H

#include <covey/runtime.h>

#include "runtime/base/os.h"

typedef struct covey_arena_chunk covey_arena_chunk;

typedef struct covey_chunk_pool {
    const covey_allocator *allocator;
    covey_mutex lock;
    uint64_t stocked; /* a bit for each shard that has spare chunks */
    size_t made;      /* how many chunks of the usual size exist */
    covey_arena_chunk *spares[COVEY_MAX_THREADS];
} covey_chunk_pool;

/* An arena starts as zeros, apart from `shard`. Only one thread may use it at a time. */
typedef struct covey_arena {
    unsigned char *start; /* the newest chunk's memory, which `used` and `size` describe */
    size_t used, size;
    covey_arena_chunk *chunks;
    uint32_t shard;
    bool has_several;
} covey_arena;

void covey_chunk_pool_init(covey_chunk_pool *chunk_pool, const covey_allocator *allocator);
/* Every arena must have returned its chunks first. */
void covey_chunk_pool_clear(covey_chunk_pool *chunk_pool);

void *covey_arena_allocate_in_new_chunk(covey_arena *arena, covey_chunk_pool *chunk_pool,
                                        size_t size);
/* Returns the arena's chunks to the pool, except for one if `keep_one` is set. */
void covey_arena_return_chunks(covey_arena *arena, covey_chunk_pool *chunk_pool, bool keep_one);

/* Allocates from the newest chunk, or returns false if that has no room. The alignment is at most a
 * cache line. */
static inline bool covey_arena_try_allocate(covey_arena *arena, size_t size, size_t alignment,
                                            void **block)
{
    size_t at = (arena->used + alignment - 1) & ~(alignment - 1);
    if (size >= arena->size - at)
        return false;
    arena->used = at + size;
    *block = arena->start + at;
    return true;
}

/* Returns NULL if there is no memory. A block as large as a cache line is aligned to one. */
static inline void *covey_arena_allocate(covey_arena *arena, covey_chunk_pool *chunk_pool,
                                         size_t size)
{
    void *block;
    return covey_arena_try_allocate(arena, size, size >= 64 ? 64 : 16, &block)
               ? block
               : covey_arena_allocate_in_new_chunk(arena, chunk_pool, size);
}

/* Frees everything in the arena, but keeps one chunk for the next round. */
static inline void covey_arena_reset(covey_arena *arena, covey_chunk_pool *chunk_pool)
{
    if (arena->has_several)
        covey_arena_return_chunks(arena, chunk_pool, true);
    arena->used = 0;
}

#endif
