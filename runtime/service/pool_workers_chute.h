/* A one-way inproc queue of errands, in batches.
 *
 * A batch is one frame, which points at its first errand. It stays open until it is taken, and
 * errands that come meanwhile are chained on. So none waits for a batch to fill, and yet a busy
 * queue costs a frame only now and then. Any thread may put, and one at a time may take. */
#ifndef COVEY_RUNTIME_SERVICE_POOL_WORKERS_CHUTE_H
#define COVEY_RUNTIME_SERVICE_POOL_WORKERS_CHUTE_H

#include "runtime/service/pool_errands.h"

#include <pthread.h>

typedef struct covey_chute {
    alignas(64) pthread_mutex_t lock;  /* for `last` and the sending socket */
    covey_errand *last;                /* of the open batch, if there is one */
    alignas(64) atomic_bool is_loaded; /* a frame has been sent, and not taken */
    void **sockets;                    /* the sending end, then the taking one */
} covey_chute;

/* The caller closes the two sockets. After a failure it must still close the chute. */
bool covey_chute_open(covey_chute *chute, void *context, void **sockets, const char *address);
void covey_chute_close(covey_chute *chute);

bool covey_chute_put(covey_chute *chute, covey_errand *errand);
/* The first errand of the next batch, from which `behind` leads to the rest. NULL if there is none,
 * or if a wait was interrupted. */
covey_errand *covey_chute_take(covey_chute *chute, bool wait);

#endif
