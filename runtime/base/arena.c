/* Arenas, and the pool of chunks that they share. */
#include "runtime/base/arena.h"

#include <stdalign.h>

#define CHUNK_SIZE ((size_t)256 * 1024)
#define CHUNK_ROOM (CHUNK_SIZE - sizeof(covey_arena_chunk))
/* Once this many chunks exist, new ones are cut from huge pages. */
#define SINGLE_CHUNKS 8

struct covey_arena_chunk {
    covey_arena_chunk *next;
    size_t size;   /* a multiple of 64; above CHUNK_ROOM only for one large request */
    bool is_inner; /* it is part of a block that starts with another chunk */
    alignas(64) unsigned char room[];
};

void covey_chunk_pool_init(covey_chunk_pool *chunk_pool, const covey_allocator *allocator)
{
    *chunk_pool = (covey_chunk_pool){.allocator = allocator, .lock = COVEY_MUTEX_INIT};
}

void covey_chunk_pool_clear(covey_chunk_pool *chunk_pool)
{
    covey_arena_chunk *blocks = NULL;
    for (size_t shard = 0; shard < COVEY_MAX_THREADS; shard++) {
        for (covey_arena_chunk *chunk = chunk_pool->spares[shard], *next; chunk; chunk = next) {
            next = chunk->next;
            if (!chunk->is_inner) {
                chunk->next = blocks;
                blocks = chunk;
            }
        }
    }
    while (blocks) {
        covey_arena_chunk *block = blocks;
        blocks = block->next;
        covey_release(chunk_pool->allocator, block);
    }
    covey_mutex_clear(&chunk_pool->lock);
}

/* The caller holds the lock. */
static void put_spare(covey_chunk_pool *chunk_pool, uint32_t shard, covey_arena_chunk *chunk)
{
    chunk->next = chunk_pool->spares[shard];
    chunk_pool->spares[shard] = chunk;
    chunk_pool->stocked |= (uint64_t)1 << shard;
}

/* Takes a spare chunk of this shard's, or else of any other's. The caller holds the lock. */
static covey_arena_chunk *take_spare(covey_chunk_pool *chunk_pool, uint32_t shard)
{
    if (!chunk_pool->stocked)
        return NULL;
    if (!chunk_pool->spares[shard])
        shard = (uint32_t)__builtin_ctzll(chunk_pool->stocked);
    covey_arena_chunk *chunk = chunk_pool->spares[shard];
    chunk_pool->spares[shard] = chunk->next;
    chunk_pool->stocked &= ~((uint64_t)!chunk->next << shard);
    return chunk;
}

/* Allocates a block of chunks, returns one and makes the rest spares. The caller must not hold the
 * lock. */
static covey_arena_chunk *make_chunks(covey_chunk_pool *chunk_pool, uint32_t shard, size_t count)
{
    unsigned char *block = covey_allocate(chunk_pool->allocator, count, CHUNK_SIZE);
    if (!block)
        return NULL;
    *(covey_arena_chunk *)block = (covey_arena_chunk){.size = CHUNK_ROOM};
    covey_mutex_lock(&chunk_pool->lock);
    chunk_pool->made += count;
    while (--count) {
        covey_arena_chunk *chunk = (covey_arena_chunk *)(block + count * CHUNK_SIZE);
        *chunk = (covey_arena_chunk){.size = CHUNK_ROOM, .is_inner = true};
        put_spare(chunk_pool, shard, chunk);
    }
    covey_mutex_unlock(&chunk_pool->lock);
    return (covey_arena_chunk *)block;
}

static covey_arena_chunk *get_usual_chunk(covey_chunk_pool *chunk_pool, uint32_t shard)
{
    covey_mutex_lock(&chunk_pool->lock);
    covey_arena_chunk *chunk = take_spare(chunk_pool, shard);
    size_t wanted = chunk_pool->made < SINGLE_CHUNKS ? 1 : COVEY_HUGE_PAGE / CHUNK_SIZE;
    covey_mutex_unlock(&chunk_pool->lock);
    return chunk ? chunk : make_chunks(chunk_pool, shard, wanted);
}

static covey_arena_chunk *get_chunk(covey_chunk_pool *chunk_pool, uint32_t shard, size_t size)
{
    if (size <= CHUNK_ROOM)
        return get_usual_chunk(chunk_pool, shard);
    if (size >= PTRDIFF_MAX)
        return NULL;
    size = (size + 63) / 64 * 64;
    covey_arena_chunk *chunk = covey_allocate(chunk_pool->allocator, 1, sizeof *chunk + size);
    if (chunk)
        *chunk = (covey_arena_chunk){.size = size};
    return chunk;
}

void *covey_arena_allocate_in_new_chunk(covey_arena *arena, covey_chunk_pool *chunk_pool,
                                        size_t size)
{
    covey_arena_chunk *chunk = get_chunk(chunk_pool, arena->shard, size);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    *arena = (covey_arena){.start = chunk->room,
                           .used = size,
                           .size = chunk->size,
                           .chunks = chunk,
                           .shard = arena->shard,
                           .has_several = chunk->next || chunk->size > CHUNK_ROOM};
    return chunk->room;
}

void covey_arena_return_chunks(covey_arena *arena, covey_chunk_pool *chunk_pool, bool keep_one)
{
    covey_arena_chunk *next = arena->chunks;
    const uint32_t shard = arena->shard;
    *arena = (covey_arena){.shard = shard};
    covey_mutex_lock(&chunk_pool->lock);
    while (next) {
        covey_arena_chunk *chunk = next;
        next = chunk->next;
        if (chunk->size > CHUNK_ROOM) {
            covey_release(chunk_pool->allocator, chunk);
        } else if (keep_one && !arena->chunks) {
            chunk->next = NULL;
            *arena = (covey_arena){
                .start = chunk->room, .size = chunk->size, .chunks = chunk, .shard = shard};
        } else {
            put_spare(chunk_pool, shard, chunk);
        }
    }
    covey_mutex_unlock(&chunk_pool->lock);
}
