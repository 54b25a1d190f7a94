#include "runtime/arena.h"

#include <stdalign.h>

#define CHUNK_ROOM ((size_t)256 * 1024)

struct covey_chunk {
    covey_chunk *next;
    size_t size; /* a multiple of 64; above CHUNK_ROOM only for one large request */
    alignas(64) unsigned char room[];
};

void covey_pool_init(covey_pool *pool, const covey_allocator *allocator)
{
    *pool = (covey_pool){.allocator = allocator, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void covey_pool_destroy(covey_pool *pool)
{
    while (pool->spare) {
        covey_chunk *chunk = pool->spare;
        pool->spare = chunk->next;
        covey_release(pool->allocator, chunk);
    }
    pthread_mutex_destroy(&pool->lock);
}

static covey_chunk *get_chunk(covey_pool *pool, size_t size)
{
    covey_chunk *chunk = NULL;
    if (size <= CHUNK_ROOM) {
        size = CHUNK_ROOM;
        pthread_mutex_lock(&pool->lock);
        chunk = pool->spare;
        if (chunk)
            pool->spare = chunk->next;
        pthread_mutex_unlock(&pool->lock);
    }
    if (!chunk && size < PTRDIFF_MAX) {
        size = (size + 63) / 64 * 64;
        chunk = covey_allocate(pool->allocator, 1, sizeof *chunk + size);
        if (chunk)
            chunk->size = size;
    }
    return chunk;
}

void *covey_arena_take_new(covey_arena *arena, covey_pool *pool, size_t size)
{
    covey_chunk *chunk = get_chunk(pool, size);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    *arena = (covey_arena){.start = chunk->room,
                           .used = size,
                           .size = chunk->size,
                           .chunks = chunk,
                           .has_several = chunk->next || chunk->size > CHUNK_ROOM};
    return chunk->room;
}

void covey_arena_return(covey_arena *arena, covey_pool *pool, bool keep_one)
{
    covey_chunk *next = arena->chunks;
    *arena = (covey_arena){0};
    pthread_mutex_lock(&pool->lock);
    while (next) {
        covey_chunk *chunk = next;
        next = chunk->next;
        if (chunk->size > CHUNK_ROOM) {
            covey_release(pool->allocator, chunk);
        } else if (keep_one && !arena->chunks) {
            chunk->next = NULL;
            *arena = (covey_arena){.start = chunk->room, .size = chunk->size, .chunks = chunk};
        } else {
            chunk->next = pool->spare;
            pool->spare = chunk;
        }
    }
    pthread_mutex_unlock(&pool->lock);
}
