/* A *pool* does long work in the background, such as finding paths. It has one id, and *workers*
 * with threads of their own.
 *
 * Any actor may send a pool a request, and gets the answer in phase 0 a fixed number of ticks
 * later. So results do not depend on how long the work takes: a step waits for any answer that is
 * due but not ready. The exception is a `realtime` runtime, where an answer comes in the first tick
 * at which it is both due and ready.
 *
 * Each request goes to whichever worker is free, so a long one holds up no other. A runtime with
 * one thread and no `realtime` has no workers, and does the work when the answer is due. A snapshot
 * holds the unanswered requests, which are worked on again after a restore. */
#ifndef COVEY_POOL_H
#define COVEY_POOL_H

#include <covey/blob.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Send this signal to a pool to drop all the sender's earlier requests. They are never answered. */
COVEY_API extern const covey_layout covey_cancel_type;

/* An *errand* is a worker's handle on the request that it is working on. */
typedef struct covey_errand covey_errand;

typedef struct covey_pool_options {
    size_t struct_size; /* sizeof(covey_pool_options) */
    const char *name;
    const covey_layout *request, *answer;
    uint32_t delay;     /* ticks from a request to its answer; 1 or more */
    size_t worker_size; /* bytes of working space for each worker, which starts as zeros */
    /* Fills in `answer`, which starts as zeros. The answer must depend only on the request and the
     * pool's settings. Any status but COVEY_OK becomes the error of the step in which the answer is
     * due. */
    covey_status (*work)(covey_errand *errand, void *worker, const void *request, void *answer);
    /* Frees what a worker allocated. May be NULL. */
    void (*release)(void *worker, const covey_allocator *allocator);
} covey_pool_options;

COVEY_API covey_status covey_runtime_add_pool(covey_runtime *runtime,
                                              const covey_pool_options *pool, const void *settings,
                                              covey_id *id);

/* Returns how many requests have been neither answered nor cancelled. */
COVEY_API uint64_t covey_runtime_unanswered(const covey_runtime *runtime);

COVEY_API const void *covey_errand_settings(const covey_errand *errand);
COVEY_API covey_blobs *covey_errand_blobs(const covey_errand *errand);
/* Returns true if the answer is no longer wanted, so that `work` may return at once. This is cheap
 * to call. */
COVEY_API bool covey_errand_cancelled(const covey_errand *errand);

#ifdef __cplusplus
}
#endif
#endif
