/* The open list's rarer operations. The frequent ones are inline in the header. */
#include "actors/path/open_list.h"

#include <string.h>

/* This is enough for nearly any search of a map with a million cells. */
#define FIRST_CAPACITY 8192

void covey_open_list_reset(covey_open_list *open_list, uint64_t lowest,
                           const covey_allocator *allocator)
{
    for (; open_list->filled_words; open_list->filled_words &= open_list->filled_words - 1) {
        int word = __builtin_ctzll(open_list->filled_words);
        for (uint64_t *bits = &open_list->filled[word]; *bits; *bits &= *bits - 1)
            open_list->near[word * 64 + __builtin_ctzll(*bits)] = 0;
    }
    if (open_list->far_count)
        memset(open_list->far, 0, sizeof open_list->far);
    open_list->allocator = allocator;
    open_list->used = 1;
    open_list->free_list = open_list->far_count = open_list->bucket = 0;
    open_list->out_of_memory = false;
    open_list->window = lowest - lowest % (uint64_t)COVEY_WINDOW;
}

void covey_open_list_clear(covey_open_list *open_list, const covey_allocator *allocator)
{
    covey_release(allocator, open_list->entries);
    open_list->entries = NULL;
    open_list->capacity = 0;
}

bool covey_open_list_grow(covey_open_list *open_list)
{
    size_t wanted = open_list->capacity ? 2 * open_list->capacity : FIRST_CAPACITY;
    if (open_list->out_of_memory || wanted > UINT32_MAX ||
        !covey_reserve(open_list->allocator, &open_list->entries, &open_list->capacity, wanted,
                       sizeof *open_list->entries))
        open_list->out_of_memory = true;
    return !open_list->out_of_memory;
}

bool covey_open_list_next_window(covey_open_list *open_list)
{
    if (!open_list->far_count)
        return false;
    uint32_t *head;
    do {
        open_list->window += (uint64_t)COVEY_WINDOW;
        head = &open_list->far[(uint32_t)open_list->window / COVEY_WINDOW % COVEY_FAR_BUCKETS];
    } while (!*head);
    while (*head) {
        uint32_t index = *head;
        *head = open_list->entries[index].next;
        open_list->far_count--;
        covey_open_list_link(open_list, index, open_list->entries[index].estimate);
    }
    return true;
}
