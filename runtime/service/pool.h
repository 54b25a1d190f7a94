#ifndef COVEY_RUNTIME_SERVICE_POOL_H
#define COVEY_RUNTIME_SERVICE_POOL_H

#include <covey/pool.h>

#include <stdalign.h>
#include <stdatomic.h>

#include "runtime/base/hash_map.h"

/* The requests that pools have taken and not yet answered, in the order in which they came. */

/* Where a worker sits. Its thread stays when it is replaced. */
typedef struct covey_worker_slot {
    alignas(64) atomic_bool is_crashed;
    _Atomic uint64_t requests, nanoseconds;
} covey_worker_slot;

typedef struct covey_pool {
    covey_pool_options options;
    const void *settings;
    covey_id id;
    covey_handler handlers[2];
    void *spaces[COVEY_MAX_THREADS + 1]; /* the calling thread's, then each worker's */
    covey_worker_slot *slots;            /* likewise */
} covey_pool;

/* From when it is sent to the workers until it is back, the calling thread only reads it, apart
 * from the fields down to `cancelled`. */
struct covey_errand {
    covey_errand *next;
    bool is_back, is_timed;
    uint64_t cancels_before; /* the serial of the latest cancellation when it came */
    atomic_bool cancelled;

    covey_errand *behind; /* the next in its batch */
    covey_status status;
    const covey_pool *pool;
    covey_blobs *blobs;
    covey_id sender;
    uint64_t due;
    _Atomic uint64_t
        birth; /* how many blobs had been made when work began; before that, the most */
    void *answer;
    alignas(16) unsigned char request[];
};

typedef struct covey_workers covey_workers;

/* Starts as zeros. */
typedef struct covey_errands {
    covey_errand *first, *last;
    uint64_t unanswered, bytes;
    covey_hash_map cancels; /* this round's, by pool and sender */
    uint64_t cancel_count;
    covey_workers *workers; /* started for the first request */
} covey_errands;

/* NULL is allowed. */
void covey_pool_destroy(covey_pool *pool, const covey_allocator *allocator);

/* How many background threads there are, once a request has come. */
uint32_t covey_worker_count(const covey_runtime *runtime);
/* Crashes one of a pool's workers, taking them in turn. It waits for nothing. */
void covey_pool_replace_worker(const covey_runtime *runtime, const covey_pool *pool, uint64_t turn);
/* Gives a crashed worker's successor a clean space, on its own thread. False if it has not crashed.
 */
bool covey_pool_renew_worker(const covey_pool *pool, uint32_t number,
                             const covey_allocator *allocator);

/* Does the work, in the space of worker `number`. */
void covey_errand_perform(covey_errand *errand, uint32_t number);

/* These are for between rounds, and leave any error in the runtime. */

covey_status covey_errands_add(covey_runtime *runtime, const covey_pool *pool, covey_id sender,
                               uint64_t due, const void *request);
/* Cancellations are noted one by one, and applied together in one pass over the errands. */
covey_status covey_errands_note_cancel(covey_runtime *runtime, const covey_pool *pool,
                                       covey_id sender);
void covey_errands_apply_cancels(covey_runtime *runtime);
/* Files the answers that enter at the runtime's tick. */
covey_status covey_errands_answer(covey_runtime *runtime);
/* Drops them all, and stops the workers. */
void covey_errands_clear(covey_runtime *runtime);

#endif
