/* The open list is a bucket queue of cells, ordered by their estimates (A*'s f = g + h). A new
 * estimate is never below the last one that was popped.
 *
 * Estimates are sorted only as far as their bucket, which is last in, first out. The near buckets
 * together cover one window of estimates, and each far bucket holds a whole later window. Entries
 * keep only the low 32 bits of their costs and estimates, which is enough because all of them lie
 * close to the window. */
#ifndef COVEY_ACTORS_PATH_OPEN_LIST_H
#define COVEY_ACTORS_PATH_OPEN_LIST_H

#include <covey/base.h>

#include "actors/inline.h"

#define COVEY_BUCKET_WIDTH 32U
#define COVEY_NEAR_BUCKETS 4096U
#define COVEY_FAR_BUCKETS 512U
#define COVEY_WINDOW (COVEY_BUCKET_WIDTH * COVEY_NEAR_BUCKETS)
/* How far an estimate may lie above the last one that was popped. */
#define COVEY_OPEN_LIST_SPAN (COVEY_WINDOW * (COVEY_FAR_BUCKETS - 1))

typedef struct covey_open_list_entry {
    uint32_t estimate, cost, cell;
    uint32_t next; /* the next entry in its bucket or in the free list; 0 at the end */
} covey_open_list_entry;

/* It starts as zeros. */
typedef struct covey_open_list {
    const covey_allocator *allocator;
    covey_open_list_entry *entries;
    size_t capacity;
    uint32_t used, free_list;
    bool out_of_memory; /* an entry has been lost */
    uint64_t window;    /* the lowest estimate of the near buckets */
    uint32_t bucket;    /* the near bucket that is being emptied */
    uint32_t far_count;
    uint64_t filled_words, filled[COVEY_NEAR_BUCKETS / 64]; /* which near buckets are in use */
    uint32_t near[COVEY_NEAR_BUCKETS], far[COVEY_FAR_BUCKETS];
} covey_open_list;

/* Empties the list, and prepares it for estimates from `lowest` up. */
void covey_open_list_reset(covey_open_list *open_list, uint64_t lowest,
                           const covey_allocator *allocator);
void covey_open_list_clear(covey_open_list *open_list, const covey_allocator *allocator);

bool covey_open_list_grow(covey_open_list *open_list);
/* Moves to the next window that holds anything. Returns false if there is none. */
bool covey_open_list_next_window(covey_open_list *open_list);

INLINE void covey_open_list_link(covey_open_list *open_list, uint32_t index, uint32_t estimate)
{
    uint32_t bucket = (estimate - (uint32_t)open_list->window) / COVEY_BUCKET_WIDTH, *head;
    if (bucket < COVEY_NEAR_BUCKETS) {
        head = &open_list->near[bucket];
        open_list->filled[bucket / 64] |= UINT64_C(1) << bucket % 64;
        open_list->filled_words |= UINT64_C(1) << bucket / 64;
    } else {
        head = &open_list->far[estimate / COVEY_WINDOW % COVEY_FAR_BUCKETS];
        open_list->far_count++;
    }
    open_list->entries[index].next = *head;
    *head = index;
}

INLINE void covey_open_list_push(covey_open_list *open_list, uint32_t estimate, uint32_t cost,
                                 uint32_t cell)
{
    uint32_t index = open_list->free_list;
    if (index)
        open_list->free_list = open_list->entries[index].next;
    else if (open_list->used < open_list->capacity || covey_open_list_grow(open_list))
        index = open_list->used++;
    else
        return;
    open_list->entries[index] = (covey_open_list_entry){estimate, cost, cell, 0};
    covey_open_list_link(open_list, index, estimate);
}

/* Takes an entry from the current bucket. Returns false if that bucket is empty. */
INLINE bool covey_open_list_pop(covey_open_list *open_list, covey_open_list_entry *entry)
{
    uint32_t index = open_list->near[open_list->bucket];
    if (!index)
        return false;
    *entry = open_list->entries[index];
    open_list->near[open_list->bucket] = entry->next;
    open_list->entries[index].next = open_list->free_list;
    open_list->free_list = index;
    return true;
}

/* Moves from an empty bucket to the next that has entries. Returns false if there is none. */
INLINE bool covey_open_list_advance(covey_open_list *open_list)
{
    uint32_t word = open_list->bucket / 64;
    open_list->filled[word] &= ~(UINT64_C(1) << open_list->bucket % 64);
    open_list->filled_words &= ~((uint64_t)!open_list->filled[word] << word);
    if (!open_list->filled_words && !covey_open_list_next_window(open_list))
        return false;
    word = (uint32_t)__builtin_ctzll(open_list->filled_words);
    open_list->bucket = word * 64 + (uint32_t)__builtin_ctzll(open_list->filled[word]);
    return true;
}

#endif
