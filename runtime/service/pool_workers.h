/* The background threads, which all pools share.
 *
 * Errands go out through one queue and come back through another. The errands of a batch are
 * claimed one at a time, so the next always goes to whichever worker is free. A worker with nothing
 * to do sleeps. */
#ifndef COVEY_RUNTIME_SERVICE_POOL_WORKERS_H
#define COVEY_RUNTIME_SERVICE_POOL_WORKERS_H

#include "runtime/service/pool.h"

/* With `low_priority`, the workers run at a lower priority than the threads that step. */
covey_status covey_workers_new(covey_workers **workers, const covey_allocator *allocator,
                               uint32_t count, bool low_priority, covey_error *error);
/* Waits only for the errands that are being worked on. `workers` may be NULL. */
void covey_workers_destroy(covey_workers *workers, const covey_allocator *allocator);

covey_status covey_workers_send(covey_workers *workers, covey_errand *errand, covey_error *error);
/* Sets `is_done` on the errands that have come back, without waiting. Each tick must begin with
 * this. */
covey_status covey_workers_collect(covey_workers *workers, covey_error *error);
/* Does the same until one particular errand is back. Meanwhile the caller works too, as worker
 * 0. */
covey_status covey_workers_await(covey_workers *workers, const covey_errand *errand,
                                 covey_error *error);

#endif
