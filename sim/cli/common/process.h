#ifndef COVEY_SIM_CLI_COMMON_PROCESS_H
#define COVEY_SIM_CLI_COMMON_PROCESS_H

#include <covey/base.h>

#include <malloc.h>
#include <stddef.h>

#include "runtime/base/os.h"

/* How the command ends, and how it says why. */

typedef enum exit_status {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* the run failed, or an output could not be written */
    STATUS_BAD_INPUT = 2,
    STATUS_INTERRUPTED = 130
} exit_status;

/* Prints one line on standard error, and returns `status`. */
exit_status report_error(exit_status status, const char *format, ...) COVEY_PRINTF(2, 3);

/* The same for an error from the library, with the status that it calls for. */
exit_status report_library_error(const covey_error *error);

/* The status for a file that could not be read, by errno: the machine may be what is at fault. */
exit_status status_of_unreadable(int cause);

/* How the command tunes the C library's allocator. The library leaves that to its host. */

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

/* Seconds since some fixed moment. A signal handler may call it. */
static inline double clock_seconds(void)
{
    return (double)covey_nanoseconds_now() * 1e-9;
}

/* czmq, which has one set of settings for the process, and aborts or hangs when it is refused
 * anything. Try covey_check_room before it. */

/* Call it once, before any other use of czmq, and with interrupts blocked. */
void czmq_set_up(size_t io_threads);

#endif
