/* The open list: a queue of cells by their estimates, which never fall below the latest taken.
 *
 * Estimates are sorted only as far as their bucket, which is last in, first out. The near buckets
 * cover one window of estimates, and each far bucket holds a whole later window. Entries keep the
 * low 32 bits of their numbers, which is enough because all lie close to the window. */
#ifndef COVEY_ACTORS_PATH_OPEN_LIST_H
#define COVEY_ACTORS_PATH_OPEN_LIST_H

#include "actors/path/bit_grid.h"

#define COVEY_BUCKET_WIDTH 32U
#define COVEY_NEAR_BUCKETS 4096U
#define COVEY_FAR_BUCKETS 512U
#define COVEY_WINDOW (COVEY_BUCKET_WIDTH * COVEY_NEAR_BUCKETS)
/* How far an estimate may lie above the latest taken. */
#define COVEY_OPEN_LIST_SPAN (COVEY_WINDOW * (COVEY_FAR_BUCKETS - 1))

typedef struct covey_open_list_entry {
    uint32_t estimate, cost, cell;
    uint32_t next; /* in its bucket, or among the spare entries; 0 ends a list */
} covey_open_list_entry;

/* It starts as zeros. */
typedef struct covey_open_list {
    const covey_allocator *allocator;
    covey_open_list_entry *entries;
    size_t capacity;
    uint32_t used, spare;
    bool starved;    /* an entry was lost for want of memory */
    uint64_t window; /* the lowest estimate of the near buckets */
    uint32_t bucket; /* the near one that is being emptied */
    uint32_t far_count;
    uint64_t filled_words, filled[COVEY_NEAR_BUCKETS / 64]; /* which near buckets are in use */
    uint32_t near[COVEY_NEAR_BUCKETS], far[COVEY_FAR_BUCKETS];
} covey_open_list;

/* Empties it, for estimates from `lowest` up. */
void covey_open_list_reset(covey_open_list *frontier, uint64_t lowest,
                           const covey_allocator *allocator);
void covey_open_list_clear(covey_open_list *frontier, const covey_allocator *allocator);

bool covey_open_list_grow(covey_open_list *frontier);
/* Moves to the next window that holds anything. False if there is none. */
bool covey_open_list_next_window(covey_open_list *frontier);

INLINE void covey_open_list_link(covey_open_list *frontier, uint32_t index, uint32_t estimate)
{
    uint32_t bucket = (estimate - (uint32_t)frontier->window) / COVEY_BUCKET_WIDTH, *head;
    if (bucket < COVEY_NEAR_BUCKETS) {
        head = &frontier->near[bucket];
        frontier->filled[bucket / 64] |= UINT64_C(1) << bucket % 64;
        frontier->filled_words |= UINT64_C(1) << bucket / 64;
    } else {
        head = &frontier->far[estimate / COVEY_WINDOW % COVEY_FAR_BUCKETS];
        frontier->far_count++;
    }
    frontier->entries[index].next = *head;
    *head = index;
}

INLINE void covey_open_list_push(covey_open_list *frontier, uint32_t estimate, uint32_t cost,
                                 uint32_t cell)
{
    uint32_t index = frontier->spare;
    if (index)
        frontier->spare = frontier->entries[index].next;
    else if (frontier->used < frontier->capacity || covey_open_list_grow(frontier))
        index = frontier->used++;
    else
        return;
    frontier->entries[index] = (covey_open_list_entry){estimate, cost, cell, 0};
    covey_open_list_link(frontier, index, estimate);
}

/* Takes an entry from the present bucket. False if that is empty. */
INLINE bool covey_open_list_pop(covey_open_list *frontier, covey_open_list_entry *entry)
{
    uint32_t index = frontier->near[frontier->bucket];
    if (!index)
        return false;
    *entry = frontier->entries[index];
    frontier->near[frontier->bucket] = entry->next;
    frontier->entries[index].next = frontier->spare;
    frontier->spare = index;
    return true;
}

/* Leaves an empty bucket for the next that is not. False if there is none. */
INLINE bool covey_open_list_advance(covey_open_list *frontier)
{
    uint32_t word = frontier->bucket / 64;
    frontier->filled[word] &= ~(UINT64_C(1) << frontier->bucket % 64);
    frontier->filled_words &= ~((uint64_t)!frontier->filled[word] << word);
    if (!frontier->filled_words && !covey_open_list_next_window(frontier))
        return false;
    word = (uint32_t)__builtin_ctzll(frontier->filled_words);
    frontier->bucket = word * 64 + (uint32_t)__builtin_ctzll(frontier->filled[word]);
    return true;
}

#endif
