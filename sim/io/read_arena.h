/* An arena for what is read from files: many small allocations that are all freed together. Unlike
 * the runtime's arena for mail, it takes its blocks straight from the allocator. */
#ifndef COVEY_SIM_IO_READ_ARENA_H
#define COVEY_SIM_IO_READ_ARENA_H

#include <covey/base.h>

/* To start one, set the allocator and leave the rest as zeros. */
typedef struct covey_read_arena {
    covey_allocator allocator;
    struct covey_read_arena_block *latest;
} covey_read_arena;

/* Returns zeroed memory that is aligned for any type, or NULL if there is no memory. */
void *covey_read_arena_alloc(covey_read_arena *arena, size_t size);
void covey_read_arena_clear(covey_read_arena *arena);

#endif
