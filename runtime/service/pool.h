/* Pools, which answer requests on background threads. A request that a pool has taken and not yet
 * answered is an errand. */
#ifndef COVEY_RUNTIME_SERVICE_POOL_H
#define COVEY_RUNTIME_SERVICE_POOL_H

#include <covey/pool.h>

#include <stdalign.h>
#include <stdatomic.h>

#include "runtime/base/hash_map.h"

/* The status of one worker. When a crashed worker is replaced, its thread and its slot stay. */
typedef struct covey_worker_slot {
    alignas(64) atomic_bool is_crashed;
    _Atomic uint64_t requests, nanoseconds;
} covey_worker_slot;

typedef struct covey_pool {
    covey_pool_options options;
    const void *settings;
    covey_id id;
    covey_handler handlers[2];
    void *spaces[COVEY_MAX_THREADS + 1]; /* working spaces; the stepping thread's is first */
    covey_worker_slot *slots;            /* in the same order */
} covey_pool;

/* While an errand is with the workers, the stepping thread may write only the fields down to
 * `cancelled`. */
struct covey_errand {
    covey_errand *next;
    bool is_done, is_timed;
    uint64_t cancels_before; /* the runtime's cancel_count when the request arrived */
    atomic_bool cancelled;

    covey_errand *next_in_batch;
    covey_status status;
    const covey_pool *pool;
    covey_blobs *blobs;
    covey_id sender;
    uint64_t due;
    _Atomic uint64_t birth; /* the count of blobs when work began; until then UINT64_MAX */
    void *answer;
    alignas(16) unsigned char request[];
};

typedef struct covey_workers covey_workers;

/* All the pools' errands, in the order in which they came. It starts as zeros. */
typedef struct covey_errands {
    covey_errand *first, *last;
    uint64_t unanswered, bytes;
    covey_hash_map cancels; /* this round's cancellations, by pool and sender */
    uint64_t cancel_count;
    covey_workers *workers; /* started for the first request */
} covey_errands;

/* The pool may be NULL. */
void covey_pool_destroy(covey_pool *pool, const covey_allocator *allocator);

/* Returns how many background threads there are, once the first request has started them. */
uint32_t covey_worker_count(const covey_runtime *runtime);
/* Crashes one of a pool's workers, which `turn` picks in rotation. It does not wait for the
 * worker. */
void covey_pool_replace_worker(const covey_runtime *runtime, const covey_pool *pool, uint64_t turn);

/* Works out the answer, in the working space of worker `number`. */
void covey_errand_perform(covey_errand *errand, uint32_t number);

/* Call the functions below between rounds. They leave any error in the runtime. */

covey_status covey_errands_add(covey_runtime *runtime, const covey_pool *pool, covey_id sender,
                               uint64_t due, const void *request);
/* Cancellations are noted one by one, and applied together in one pass over the errands. */
covey_status covey_errands_note_cancel(covey_runtime *runtime, const covey_pool *pool,
                                       covey_id sender);
void covey_errands_apply_cancels(covey_runtime *runtime);
/* Schedules the answers that are due in this tick, and waits for them unless `realtime` is set. */
covey_status covey_errands_answer(covey_runtime *runtime);
/* Drops all the errands, and stops the workers. */
void covey_errands_clear(covey_runtime *runtime);

#endif
