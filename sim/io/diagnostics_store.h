/* Many small allocations that are all freed together. */
#ifndef COVEY_SIM_IO_DIAGNOSTICS_STORE_H
#define COVEY_SIM_IO_DIAGNOSTICS_STORE_H

#include <covey/base.h>

/* Starts as zeros but for the allocator. */
typedef struct covey_store {
    covey_allocator allocator;
    struct covey_store_block *latest;
} covey_store;

/* Zeroed and aligned for any type; NULL if there is no room. */
void *covey_store_take(covey_store *store, size_t size);
void covey_store_release(covey_store *store);

#endif
