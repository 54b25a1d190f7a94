/* Getting memory that is about to be filled at speed, and getting it into the cache. */
#ifndef COVEY_RUNTIME_BASE_BASE_MEMORY_H
#define COVEY_RUNTIME_BASE_BASE_MEMORY_H

#include <covey/base.h>

/* The default allocator asks for huge pages for blocks this large. Touching memory for the first
 * time costs several times less in them. */
#define COVEY_HUGE_PAGE ((size_t)2 << 20)

/* As covey_reserve, for an array that holds a round's mail. It grows in long strides, so that
 * little is copied and it soon lies in huge pages. */
bool covey_reserve_ahead(const covey_allocator *allocator, void *array, size_t *capacity,
                         size_t count, size_t size);

/* Fetches into the cache what is some bytes past an address, and need not be mapped. */
static inline void covey_prefetch(const void *address, size_t ahead)
{
    __builtin_prefetch(
        (const void *)((uintptr_t)address + ahead)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Claims the cache line that a stream of writes will soon come to, which need not be mapped. */
static inline void covey_prefetch_to_write(const void *stream)
{
#ifdef __x86_64__ /* __builtin_prefetch would by default fetch it only to read */
    __asm__("prefetchw 384(%0)" : : "r"(stream));
#else
    (void)stream;
#endif
}

#endif
