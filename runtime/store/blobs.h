/* The table of blobs. The low half of a handle is an entry's place, or index from 1. The high half
 * is how many times that place has been used, so that a stale handle is recognised. */
#ifndef COVEY_RUNTIME_STORE_BLOBS_H
#define COVEY_RUNTIME_STORE_BLOBS_H

#include <covey/blob.h>

#include <stdatomic.h>

#include "runtime/base/os.h"

/* The entries are in blocks, each twice the size of the one before. No block ever moves, so reading
 * needs no lock. */
#define COVEY_BLOB_BLOCKS 24

typedef struct covey_blob_entry {
    _Atomic covey_blob handle; /* 0 while the entry is free */
    const covey_blob_type *type;
    void *object;
    uint64_t birth; /* how many blobs were made before this one */
    size_t size;
    uint32_t uses;
    uint32_t next_free; /* the place of the next free entry, or 0 */
    uint32_t mark;      /* 0 except during a collection or a snapshot */
} covey_blob_entry;

typedef struct covey_registered_blob_type {
    const covey_blob_type *type;
    const void *settings;
} covey_registered_blob_type;

struct covey_blobs {
    const covey_allocator *allocator;
    _Atomic(covey_blob_entry *) blocks[COVEY_BLOB_BLOCKS];
    covey_registered_blob_type *types;
    size_t type_count, type_capacity;

    covey_mutex lock; /* guards the fields below, and making or freeing an entry */
    uint32_t place_count, first_free;
    _Atomic uint64_t births;
    atomic_size_t fresh_size; /* bytes in the blobs made since the last sweep */
    size_t kept_size;         /* bytes in the blobs that survived it */
};

/* `blobs` must start as zeros. */
void covey_blobs_init(covey_blobs *blobs, const covey_allocator *allocator);
void covey_blobs_clear(covey_blobs *blobs);

/* Returns NULL unless the handle is that of a live blob. */
covey_blob_entry *covey_blob_entry_of(const covey_blobs *blobs, covey_blob blob);
/* Returns NULL if no type of that name has been registered. */
const covey_registered_blob_type *covey_blobs_find_type(const covey_blobs *blobs, const char *name);
/* Returns a blob's contribution to the state hash, or 0 if there is no such blob. */
uint64_t covey_blob_key(const covey_blobs *blobs, covey_blob blob);

/* Frees a blob whose handle has not been stored anywhere. */
void covey_blob_discard(covey_blobs *blobs, covey_blob blob);
/* Frees the unmarked blobs that were made before `birth`, and clears the marks. */
void covey_blobs_sweep(covey_blobs *blobs, uint64_t birth);

/* The collector, in blob_gc.c, frees the blobs that nothing refers to. Call it between ticks. It
 * does nothing until enough new blobs have been made to be worth the search, so its cost is
 * proportional to allocation. */
void covey_collect_blobs(covey_runtime *runtime);

extern const covey_blob_type covey_words_type;

#endif
