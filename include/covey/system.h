/* Asking the system for things on a bad day: files that a failure cannot spoil, and room for
 * libraries that abort when they have none. */
#ifndef COVEY_SYSTEM_H
#define COVEY_SYSTEM_H

#include <covey/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Drafts ----
 *
 * A draft is a file that is being written. While an earlier file has the name, the draft lies
 * beside it as NAME.partial, or NAME.partial-2 and so on, and replaces it only when it is done.
 * It takes that file's permissions, and its owner if it may. Symbolic links are followed and stay.
 *
 * Where there is nothing to lose it is written in place: a new name, an empty file, a pipe, a
 * device, or an open descriptor such as /dev/fd/3.
 *
 * A draft is synced to the disk before it is renamed. While it is open, its file and any earlier
 * one are locked with F_OFD_SETLK, and another draft of the same file, in any process, fails to
 * open. Two whole drafts of a new name both open, and the one that closes second stays beside the
 * name.
 *
 * An error's message is only the reason, to go after the caller's own words for the file. */
typedef struct covey_draft covey_draft;

/* A part of it is of no use, so it lies beside even a new name until it is closed. */
#define COVEY_DRAFT_WHOLE 1U

/* `allocator` is copied, and may be NULL. Opening a FIFO waits for a reader, or for a signal. */
COVEY_API covey_status covey_draft_open(covey_draft **draft, const char *path, uint32_t flags,
                                        const covey_allocator *allocator, covey_error *error);

/* Where to write, and that file's path. Both are the draft's. */
COVEY_API int covey_draft_descriptor(const covey_draft *draft);
COVEY_API const char *covey_draft_path(const covey_draft *draft);
/* Whether it lies beside an earlier file. */
COVEY_API bool covey_draft_has_earlier(const covey_draft *draft);

typedef enum covey_draft_fate {
    COVEY_DRAFT_DONE = 0,     /* it takes the name */
    COVEY_DRAFT_FAILED = 1,   /* it is kept, but takes the name only if no earlier file has it */
    COVEY_DRAFT_DISCARDED = 2 /* all is as it was before it was opened */
} covey_draft_fate;

/* Frees it, whatever the status. One that is done but cannot take the name stays beside it. NULL is
 * allowed. */
COVEY_API covey_status covey_draft_close(covey_draft *draft, covey_draft_fate fate,
                                         covey_error *error);

/* ---- Room ---- */

/* Sees whether the process can have that many more threads and descriptors, and a little memory,
 * by taking them and giving them back. libzmq and czmq abort or hang if they are refused one, so
 * covey calls this before it starts either. It cannot stop others from taking them meanwhile. */
COVEY_API covey_status covey_check_room(uint32_t threads, uint32_t descriptors, covey_error *error);

/* The most bytes that the process could hold without swapping: the machine's memory, or the limit
 * of a cgroup, `ulimit -v` or `ulimit -d` if that is lower. What is already in use is not taken
 * off. */
COVEY_API uint64_t covey_memory_limit(void);

#ifdef __cplusplus
}
#endif
#endif
