#include "actors/path/open_list.h"

/* Enough for nearly any search of a map of a million cells. */
#define FIRST_CAPACITY 8192

void covey_open_list_reset(covey_open_list *frontier, uint64_t lowest,
                           const covey_allocator *allocator)
{
    for (; frontier->filled_words; frontier->filled_words &= frontier->filled_words - 1) {
        int word = __builtin_ctzll(frontier->filled_words);
        for (uint64_t *bits = &frontier->filled[word]; *bits; *bits &= *bits - 1)
            frontier->near[word * 64 + __builtin_ctzll(*bits)] = 0;
    }
    if (frontier->far_count)
        memset(frontier->far, 0, sizeof frontier->far);
    frontier->allocator = allocator;
    frontier->used = 1;
    frontier->spare = frontier->far_count = frontier->bucket = 0;
    frontier->starved = false;
    frontier->window = lowest - lowest % (uint64_t)COVEY_WINDOW;
}

void covey_open_list_clear(covey_open_list *frontier, const covey_allocator *allocator)
{
    covey_release(allocator, frontier->entries);
    frontier->entries = NULL;
    frontier->capacity = 0;
}

bool covey_open_list_grow(covey_open_list *frontier)
{
    size_t wanted = frontier->capacity ? 2 * frontier->capacity : FIRST_CAPACITY;
    if (frontier->starved || wanted > UINT32_MAX ||
        !covey_reserve(frontier->allocator, &frontier->entries, &frontier->capacity, wanted,
                       sizeof *frontier->entries))
        frontier->starved = true;
    return !frontier->starved;
}

bool covey_open_list_next_window(covey_open_list *frontier)
{
    if (!frontier->far_count)
        return false;
    uint32_t *head;
    do {
        frontier->window += (uint64_t)COVEY_WINDOW;
        head = &frontier->far[(uint32_t)frontier->window / COVEY_WINDOW % COVEY_FAR_BUCKETS];
    } while (!*head);
    while (*head) {
        uint32_t index = *head;
        *head = frontier->entries[index].next;
        frontier->far_count--;
        covey_open_list_link(frontier, index, frontier->entries[index].estimate);
    }
    return true;
}
