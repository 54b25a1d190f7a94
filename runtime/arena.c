#include "runtime/arena.h"

#include <stdalign.h>

#define CHUNK_ROOM ((size_t)256 * 1024)

struct covey_chunk {
    covey_chunk *next;
    size_t size; /* a multiple of 64; above CHUNK_ROOM only for one large request */
    alignas(64) unsigned char room[];
};

void covey_depot_init(covey_depot *depot, const covey_allocator *allocator)
{
    *depot = (covey_depot){.allocator = allocator, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void covey_depot_destroy(covey_depot *depot)
{
    while (depot->spare) {
        covey_chunk *chunk = depot->spare;
        depot->spare = chunk->next;
        covey_release(depot->allocator, chunk);
    }
    pthread_mutex_destroy(&depot->lock);
}

static covey_chunk *get_chunk(covey_depot *depot, size_t size)
{
    covey_chunk *chunk = NULL;
    if (size <= CHUNK_ROOM) {
        size = CHUNK_ROOM;
        pthread_mutex_lock(&depot->lock);
        chunk = depot->spare;
        if (chunk)
            depot->spare = chunk->next;
        pthread_mutex_unlock(&depot->lock);
    }
    if (!chunk && size < PTRDIFF_MAX) {
        size = (size + 63) / 64 * 64;
        chunk = covey_allocate(depot->allocator, 1, sizeof *chunk + size);
        if (chunk)
            chunk->size = size;
    }
    return chunk;
}

void *covey_arena_take_new(covey_arena *arena, covey_depot *depot, size_t size)
{
    covey_chunk *chunk = get_chunk(depot, size);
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

void covey_arena_return(covey_arena *arena, covey_depot *depot, bool keep_one)
{
    covey_chunk *next = arena->chunks;
    *arena = (covey_arena){0};
    pthread_mutex_lock(&depot->lock);
    while (next) {
        covey_chunk *chunk = next;
        next = chunk->next;
        if (chunk->size > CHUNK_ROOM) {
            covey_release(depot->allocator, chunk);
        } else if (keep_one && !arena->chunks) {
            chunk->next = NULL;
            *arena = (covey_arena){.start = chunk->room, .size = chunk->size, .chunks = chunk};
        } else {
            chunk->next = depot->spare;
            depot->spare = chunk;
        }
    }
    pthread_mutex_unlock(&depot->lock);
}
