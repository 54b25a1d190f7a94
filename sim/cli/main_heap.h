/* How the command tunes the C library's allocator. The library leaves that to its host. */
#ifndef COVEY_SIM_CLI_MAIN_HEAP_H
#define COVEY_SIM_CLI_MAIN_HEAP_H

#include <malloc.h>

/* Keeps what is freed for the next allocation. Handing it back to the kernel and faulting it in
 * again costs microseconds a page, under a lock that all threads share. */
static inline void heap_keep_freed_memory(void)
{
#ifdef M_TRIM_THRESHOLD
    const int kept_bytes = 32 << 20;
    mallopt(M_TRIM_THRESHOLD, kept_bytes);
    mallopt(M_MMAP_THRESHOLD, kept_bytes / 2);
#endif
}

#endif
