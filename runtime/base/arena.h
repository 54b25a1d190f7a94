/* Memory for mail: taken by moving a pointer, and given back all at once.
 *
 * Every arena of a runtime draws chunks from one depot, so what one round has finished with serves
 * the next, and a steady run stops allocating. A shard gets its own chunks back first, since they
 * are in its core's cache. */
#ifndef COVEY_RUNTIME_BASE_ARENA_H
#define COVEY_RUNTIME_BASE_ARENA_H

#include <covey/runtime.h>

#include "runtime/base/os.h"

typedef struct covey_arena_chunk covey_arena_chunk;

typedef struct covey_chunk_pool {
    const covey_allocator *allocator;
    covey_mutex lock;
    uint64_t stocked; /* the shards that have spares */
    size_t made;      /* chunks of the usual size */
    covey_arena_chunk *spares[COVEY_MAX_THREADS];
} covey_chunk_pool;

/* Starts as zeros, apart from `shard`. One thread uses it at a time. */
typedef struct covey_arena {
    unsigned char *start; /* of the newest chunk's room */
    size_t used, size;
    covey_arena_chunk *chunks;
    uint32_t shard;
    bool has_several;
} covey_arena;

void covey_chunk_pool_init(covey_chunk_pool *chunk_pool, const covey_allocator *allocator);
/* Every arena must have been emptied. */
void covey_chunk_pool_clear(covey_chunk_pool *chunk_pool);

void *covey_arena_allocate_in_new_chunk(covey_arena *arena, covey_chunk_pool *chunk_pool,
                                        size_t size);
/* Returns the chunks to the depot; with `keep_one`, all but one. */
void covey_arena_return_chunks(covey_arena *arena, covey_chunk_pool *chunk_pool, bool keep_one);

/* Whether the newest chunk has room at a multiple of `alignment`, which is at most a cache line. */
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

/* NULL if there is no memory. Anything as large as a cache line starts on one. */
static inline void *covey_arena_allocate(covey_arena *arena, covey_chunk_pool *chunk_pool,
                                         size_t size)
{
    void *block;
    return covey_arena_try_allocate(arena, size, size >= 64 ? 64 : 16, &block)
               ? block
               : covey_arena_allocate_in_new_chunk(arena, chunk_pool, size);
}

static inline void covey_arena_reset(covey_arena *arena, covey_chunk_pool *chunk_pool)
{
    if (arena->has_several)
        covey_arena_return_chunks(arena, chunk_pool, true);
    arena->used = 0;
}

#endif
