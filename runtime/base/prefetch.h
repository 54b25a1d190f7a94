/* Hints that bring memory into the cache before a loop gets to it.
 *
 * The address need not be mapped. Runs of states and of messages mostly lie end to end, so looking
 * past the end of one is useful, and it is harmless where they do not. */
#ifndef COVEY_RUNTIME_BASE_PREFETCH_H
#define COVEY_RUNTIME_BASE_PREFETCH_H

#include <stdint.h>

/* Starts fetching what lies `bytes` past an address. */
static inline void covey_prefetch_ahead(const void *address, uintptr_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any object */
    __builtin_prefetch((const void *)((uintptr_t)address + bytes));
}

/* Does the same for memory that will be written. It takes the cache line from any other core at
 * once, whereas a read and then a write would wait for that core twice.
 *
 * On x86, compilers turn the builtin into a plain fetch, so the instruction is written out. A
 * processor that lacks it ignores it. */
static inline void covey_prefetch_for_write(const void *address, uintptr_t bytes)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw (%0,%1)" : : "r"(address), "r"(bytes));
#else
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any object */
    __builtin_prefetch((const void *)((uintptr_t)address + bytes), 1);
#endif
}

#endif
