#include "sim/io/diagnostics_store.h"

#define USUAL_CAPACITY 256

/* Capacity and use are counted in slots. */
typedef struct covey_store_block {
    struct covey_store_block *previous;
    size_t capacity, used;
    max_align_t slots[];
} block;

void *covey_store_take(covey_store *store, size_t size)
{
    size_t slots = size / sizeof(max_align_t) + 1;
    block *latest = store->latest;
    if (!latest || latest->capacity - latest->used < slots) {
        size_t capacity = slots > USUAL_CAPACITY ? slots : USUAL_CAPACITY;
        latest = covey_allocate_zeroed(&store->allocator, 1,
                                       sizeof(block) + capacity * sizeof(max_align_t));
        if (!latest)
            return NULL;
        latest->previous = store->latest;
        latest->capacity = capacity;
        store->latest = latest;
    }
    latest->used += slots;
    return &latest->slots[latest->used - slots];
}

void covey_store_release(covey_store *store)
{
    while (store->latest) {
        block *previous = store->latest->previous;
        covey_release(&store->allocator, store->latest);
        store->latest = previous;
    }
}
