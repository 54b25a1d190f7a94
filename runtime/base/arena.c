#include "runtime/base/arena.h"

#include "runtime/base/base.h"

#include <stdalign.h>

#define CHUNK_SIZE ((size_t)256 * 1024)
#define CHUNK_ROOM (CHUNK_SIZE - sizeof(covey_chunk))
/* After this many, chunks are cut from huge pages. */
#define SINGLE_CHUNKS 8

struct covey_chunk {
    covey_chunk *next;
    size_t size;   /* a multiple of 64; above CHUNK_ROOM only for one large request */
    bool is_inner; /* it lies in the block that another chunk begins */
    alignas(64) unsigned char room[];
};

void covey_depot_init(covey_depot *depot, const covey_allocator *allocator)
{
    *depot = (covey_depot){.allocator = allocator, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void covey_depot_destroy(covey_depot *depot)
{
    covey_chunk *blocks = NULL;
    for (size_t shard = 0; shard < COVEY_MAX_THREADS; shard++) {
        for (covey_chunk *chunk = depot->spares[shard], *next; chunk; chunk = next) {
            next = chunk->next;
            if (!chunk->is_inner) {
                chunk->next = blocks;
                blocks = chunk;
            }
        }
    }
    while (blocks) {
        covey_chunk *block = blocks;
        blocks = block->next;
        covey_release(depot->allocator, block);
    }
    pthread_mutex_destroy(&depot->lock);
}

/* With the lock held. */
static void put_spare(covey_depot *depot, uint32_t shard, covey_chunk *chunk)
{
    chunk->next = depot->spares[shard];
    depot->spares[shard] = chunk;
    depot->stocked |= (uint64_t)1 << shard;
}

/* Likewise. Another shard's will do if this one has none. */
static covey_chunk *take_spare(covey_depot *depot, uint32_t shard)
{
    if (!depot->stocked)
        return NULL;
    if (!depot->spares[shard])
        shard = (uint32_t)__builtin_ctzll(depot->stocked);
    covey_chunk *chunk = depot->spares[shard];
    depot->spares[shard] = chunk->next;
    depot->stocked &= ~((uint64_t)!chunk->next << shard);
    return chunk;
}

/* Returns one chunk of a new block, and makes the rest spares. The lock is not held meanwhile. */
static covey_chunk *make_chunks(covey_depot *depot, uint32_t shard, size_t count)
{
    unsigned char *block = covey_allocate(depot->allocator, count, CHUNK_SIZE);
    if (!block)
        return NULL;
    *(covey_chunk *)block = (covey_chunk){.size = CHUNK_ROOM};
    pthread_mutex_lock(&depot->lock);
    depot->made += count;
    while (--count) {
        covey_chunk *chunk = (covey_chunk *)(block + count * CHUNK_SIZE);
        *chunk = (covey_chunk){.size = CHUNK_ROOM, .is_inner = true};
        put_spare(depot, shard, chunk);
    }
    pthread_mutex_unlock(&depot->lock);
    return (covey_chunk *)block;
}

static covey_chunk *get_usual_chunk(covey_depot *depot, uint32_t shard)
{
    pthread_mutex_lock(&depot->lock);
    covey_chunk *chunk = take_spare(depot, shard);
    size_t wanted = depot->made < SINGLE_CHUNKS ? 1 : COVEY_HUGE_PAGE / CHUNK_SIZE;
    pthread_mutex_unlock(&depot->lock);
    return chunk ? chunk : make_chunks(depot, shard, wanted);
}

static covey_chunk *get_chunk(covey_depot *depot, uint32_t shard, size_t size)
{
    if (size <= CHUNK_ROOM)
        return get_usual_chunk(depot, shard);
    if (size >= PTRDIFF_MAX)
        return NULL;
    size = (size + 63) / 64 * 64;
    covey_chunk *chunk = covey_allocate(depot->allocator, 1, sizeof *chunk + size);
    if (chunk)
        *chunk = (covey_chunk){.size = size};
    return chunk;
}

void *covey_arena_take_new(covey_arena *arena, covey_depot *depot, size_t size)
{
    covey_chunk *chunk = get_chunk(depot, arena->shard, size);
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

void covey_arena_return(covey_arena *arena, covey_depot *depot, bool keep_one)
{
    covey_chunk *next = arena->chunks;
    const uint32_t shard = arena->shard;
    *arena = (covey_arena){.shard = shard};
    pthread_mutex_lock(&depot->lock);
    while (next) {
        covey_chunk *chunk = next;
        next = chunk->next;
        if (chunk->size > CHUNK_ROOM) {
            covey_release(depot->allocator, chunk);
        } else if (keep_one && !arena->chunks) {
            chunk->next = NULL;
            *arena = (covey_arena){
                .start = chunk->room, .size = chunk->size, .chunks = chunk, .shard = shard};
        } else {
            put_spare(depot, shard, chunk);
        }
    }
    pthread_mutex_unlock(&depot->lock);
}
