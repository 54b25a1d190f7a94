/* Pools: one id in front of background actors, which do long work on threads of their own.
 *
 * Any actor sends a pool a request, and gets the answer in phase 0 a fixed number of ticks later.
 * A step waits for an answer that is late, unless the runtime is `realtime`: then it comes in the
 * first tick at which it is both due and ready. Each request goes to whichever worker is free, so a
 * long one holds up no other. With one thread and no `realtime` there are no workers, and the work
 * is done when the answer falls due. A snapshot holds unanswered requests, which are then worked on
 * again. */
#ifndef COVEY_POOL_H
#define COVEY_POOL_H

#include <covey/blob.h>

#ifdef __cplusplus
extern "C" {
#endif

/* To a pool: drops all the sender's earlier requests, which are then never answered. */
COVEY_API extern const covey_layout covey_cancel_type;

/* One request, as its worker sees it. */
typedef struct covey_errand covey_errand;

typedef struct covey_pool_options {
    size_t struct_size; /* sizeof(covey_pool_options) */
    const char *name;
    const covey_layout *request, *answer;
    uint32_t delay;     /* ticks from a request to its answer; 1 or more */
    size_t worker_size; /* of a worker's own working space, which starts as zeros */
    /* Fills in `answer`, which starts as zeros, from the request and the settings alone. Anything
     * but COVEY_OK ends the step in which the answer is due with that error. */
    covey_status (*work)(covey_errand *errand, void *worker, const void *request, void *answer);
    /* Frees what a worker allocated. May be NULL. */
    void (*release)(void *worker, const covey_allocator *allocator);
} covey_pool_options;

COVEY_API covey_status covey_runtime_add_pool(covey_runtime *runtime,
                                              const covey_pool_options *pool, const void *settings,
                                              covey_id *id);

/* How many requests have been neither answered nor cancelled. */
COVEY_API uint64_t covey_runtime_unanswered(const covey_runtime *runtime);

COVEY_API const void *covey_errand_settings(const covey_errand *errand);
COVEY_API covey_blobs *covey_errand_blobs(const covey_errand *errand);
/* Whether the answer is no longer wanted, so that `work` may return at once. It is cheap to ask. */
COVEY_API bool covey_errand_cancelled(const covey_errand *errand);

#ifdef __cplusplus
}
#endif
#endif
