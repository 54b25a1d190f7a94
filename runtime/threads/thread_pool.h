/* The worker threads, which run numbered tasks alongside the caller.
 *
 * Of h threads, thread n takes tasks n, n + h and so on when it can, which keeps a shard in one
 * core's cache. A task that is still unclaimed goes to whoever is free, so a thread that is asleep
 * or short of a core holds up nobody. Threads spin briefly between tasks and then sleep. */
#ifndef COVEY_RUNTIME_THREADS_THREAD_POOL_H
#define COVEY_RUNTIME_THREADS_THREAD_POOL_H

#include <covey/base.h>

typedef struct covey_thread_pool covey_thread_pool;
typedef void covey_task(void *argument, uint32_t number);

/* `threads` includes the caller's, and is from 2 to 64. */
covey_status covey_thread_pool_new(covey_thread_pool **thread_pool,
                                   const covey_allocator *allocator, uint32_t threads,
                                   covey_error *error);
void covey_thread_pool_destroy(covey_thread_pool *thread_pool, const covey_allocator *allocator);

/* How many of its threads can run at once: there may be fewer processors. */
uint32_t covey_thread_pool_concurrency(const covey_thread_pool *thread_pool);

/* Runs the task once for each bit of `numbers`, and returns when all are done. What the caller did
 * before is visible to the tasks, and what they did is visible to it afterwards. `hands` is how
 * many threads take part, which is covey_thread_pool_concurrency or all of them. */
void covey_thread_pool_run(covey_thread_pool *thread_pool, uint64_t numbers, uint32_t hands,
                           covey_task *task, void *argument);

#endif
