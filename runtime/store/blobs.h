/* The table of blobs. A handle is an entry's place, and how many times that place has been used. */
#ifndef COVEY_RUNTIME_STORE_BLOBS_H
#define COVEY_RUNTIME_STORE_BLOBS_H

#include <covey/blob.h>

#include <stdatomic.h>

#include "runtime/base/os.h"

/* Each block has twice the entries of the one before. None ever moves, so reading needs no lock. */
#define COVEY_BLOB_BLOCKS 24

typedef struct covey_blob_entry {
    _Atomic covey_blob handle; /* 0 while the entry is free */
    const covey_blob_type *type;
    void *object;
    uint64_t birth; /* how many blobs were made before it */
    size_t size;
    uint32_t uses;
    uint32_t next_free; /* a place, counted from 1 */
    uint32_t mark;      /* 0, but during a sweep or a snapshot */
} covey_blob_entry;

typedef struct covey_registered_blob_type {
    const covey_blob_type *type;
    const void *settings;
} covey_registered_blob_type;

struct covey_blobs {
    const covey_allocator *allocator;
    _Atomic(covey_blob_entry *) blocks[COVEY_BLOB_BLOCKS];
    covey_registered_blob_type *classes;
    size_t class_count, class_capacity;

    covey_mutex lock; /* for the rest, and for making or freeing an entry */
    uint32_t place_count, first_free;
    _Atomic uint64_t births;
    atomic_size_t fresh_size; /* of those made since the last sweep */
    size_t kept_size;         /* of those that it left */
};

/* `blobs` starts as zeros. */
void covey_blobs_init(covey_blobs *blobs, const covey_allocator *allocator);
void covey_blobs_clear(covey_blobs *blobs);

/* NULL for anything but a live blob. */
covey_blob_entry *covey_blob_entry_of(const covey_blobs *blobs, covey_blob blob);
/* NULL if no type of that name has been added. */
const covey_registered_blob_type *covey_blobs_find_type(const covey_blobs *blobs, const char *name);
/* Calls a type's `load` in the default floating-point mode, as a step would. */
covey_status covey_blob_load(const covey_blobs *blobs, const covey_registered_blob_type *known,
                             const unsigned char *bytes, size_t size, void **object);
/* What a blob stands for in the hash; 0 for none. */
uint64_t covey_blob_key(const covey_blobs *blobs, covey_blob blob);

/* Frees one whose handle has gone nowhere. */
void covey_blob_discard(covey_blobs *blobs, covey_blob blob);
/* Frees those that are unmarked and were born before `birth`, and clears the marks. */
void covey_blobs_sweep(covey_blobs *blobs, uint64_t birth);

extern const covey_blob_type covey_words_type;

#endif
