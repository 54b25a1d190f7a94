#include "runtime/service/pool_workers.h"

#include <errno.h>
#include <fenv.h>

#include "runtime/base/os.h"
#include "runtime/mail/inproc.h"
#include "runtime/service/pool.h"

/* A one-way inproc queue of errands, in batches.
 *
 * A batch is one frame, which points at its first errand. It stays open until it is taken, and
 * errands that come meanwhile are chained on. So none waits for a batch to fill, and yet a busy
 * queue costs a frame only now and then. Any thread may put, and one at a time may take. */

typedef struct covey_chute {
    alignas(64) covey_mutex lock;      /* for `last` and the sending socket */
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

#define SOCKETS 4

typedef struct worker {
    covey_workers *all;
    covey_thread thread;
    uint32_t number;
} worker;

struct covey_workers {
    covey_chute out, back;
    alignas(64) covey_mutex claiming; /* for `unclaimed`, and held only for a moment */
    covey_errand *unclaimed;          /* the rest of the last batch that came out */
    alignas(64) covey_mutex taking;   /* from `out`, and held while waiting there */
    covey_zmq_context board;
    void *sockets[SOCKETS];
    atomic_bool closing;
    bool give_way;
    uint32_t count;
    worker workers[COVEY_MAX_THREADS];
};

/* The next errand of the batch in hand, if it is due by then. */
static covey_errand *claim(covey_workers *workers, uint64_t due)
{
    covey_mutex_lock(&workers->claiming);
    covey_errand *errand = workers->unclaimed;
    if (errand && errand->due > due)
        errand = NULL;
    if (errand)
        workers->unclaimed = errand->behind;
    covey_mutex_unlock(&workers->claiming);
    return errand;
}

/* The next errand of this batch or the next. A worker that keeps `taking` is waiting at an empty
 * queue, so one who will not wait then has nothing to take. */
static covey_errand *next_errand(covey_workers *workers, bool wait)
{
    covey_errand *errand = claim(workers, UINT64_MAX);
    if (errand)
        return errand;
    if (wait)
        covey_mutex_lock(&workers->taking);
    else if (!covey_mutex_try_lock(&workers->taking))
        return NULL;
    errand = claim(workers, UINT64_MAX);
    if (!errand && (errand = covey_chute_take(&workers->out, wait))) {
        covey_mutex_lock(&workers->claiming);
        workers->unclaimed = errand->behind;
        covey_mutex_unlock(&workers->claiming);
    }
    covey_mutex_unlock(&workers->taking);
    return errand;
}

static void *work(void *argument)
{
    const worker *self = argument;
    covey_workers *all = self->all;
    (void)fesetenv(FE_DFL_ENV);
    if (all->give_way)
        covey_thread_lower_priority();
    while (!all->closing) {
        covey_errand *errand = next_errand(all, true);
        if (!errand)
            continue;
        covey_errand_perform(errand, self->number);
        covey_chute_put(&all->back, errand);
    }
    return NULL;
}

static covey_status start(covey_workers *workers, uint32_t count, covey_error *error)
{
    covey_status status = covey_zmq_context_open(&workers->board, SOCKETS, error);
    if (status != COVEY_OK)
        return status;
    if (!covey_chute_open(&workers->out, workers->board.context, workers->sockets,
                          "inproc://errands") ||
        !covey_chute_open(&workers->back, workers->board.context, workers->sockets + 2,
                          "inproc://answers"))
        return covey_socket_failure(error);
    for (; workers->count < count; workers->count++) {
        worker *next = &workers->workers[workers->count];
        *next = (worker){.all = workers, .number = workers->count + 1};
        if (covey_thread_start(&next->thread, work, next) != 0)
            return covey_error_set(error, COVEY_ERROR_SYSTEM,
                                   "only %u of %u background threads could be started; ask for "
                                   "fewer threads",
                                   workers->count, count);
        covey_thread_move_away(next->thread);
    }
    return COVEY_OK;
}

covey_status covey_workers_new(covey_workers **workers, const covey_allocator *allocator,
                               uint32_t count, bool give_way, covey_error *error)
{
    covey_workers *made = covey_allocate_zeroed(allocator, 1, sizeof *made);
    if (!made)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    covey_mutex_init(&made->taking);
    covey_mutex_init(&made->claiming);
    made->give_way = give_way;
    covey_status status = start(made, count, error);
    if (status == COVEY_OK)
        *workers = made;
    else
        covey_workers_destroy(made, allocator);
    return status;
}

void covey_workers_destroy(covey_workers *workers, const covey_allocator *allocator)
{
    if (!workers)
        return;
    workers->closing = true;
    covey_zmq_context_shut_down(&workers->board);
    for (uint32_t i = 0; i < workers->count && !covey_zmq_context_is_inherited(&workers->board);
         i++)
        covey_thread_join(workers->workers[i].thread);
    covey_zmq_context_close(&workers->board, workers->sockets, SOCKETS);
    covey_mutex_clear(&workers->taking);
    covey_mutex_clear(&workers->claiming);
    covey_chute_close(&workers->out);
    covey_chute_close(&workers->back);
    covey_release(allocator, workers);
}

covey_status covey_workers_send(covey_workers *workers, covey_errand *errand, covey_error *error)
{
    if (covey_chute_put(&workers->out, errand))
        return COVEY_OK;
    return covey_socket_failure(error);
}

static bool take_back(covey_workers *workers, bool wait)
{
    covey_errand *first = covey_chute_take(&workers->back, wait);
    for (covey_errand *errand = first; errand; errand = errand->behind)
        errand->is_back = true;
    return first;
}

covey_status covey_workers_collect(covey_workers *workers, covey_error *error)
{
    /* A worker that the child lacks may have held a lock. */
    if (covey_zmq_context_is_inherited(&workers->board))
        return covey_error_set(
            error, COVEY_ERROR_SYSTEM,
            "the background threads were left behind by fork(); open the world in the child");
    take_back(workers, false);
    return COVEY_OK;
}

static bool lend_a_hand(covey_errand *errand)
{
    if (errand) {
        covey_errand_perform(errand, 0);
        errand->is_back = true;
    }
    return errand;
}

/* Errands that are due as soon as this one come first, so that answers gather into a batch. */
covey_status covey_workers_await(covey_workers *workers, const covey_errand *errand,
                                 covey_error *error)
{
    if (errand->is_back)
        return COVEY_OK;
    while (lend_a_hand(claim(workers, errand->due)))
        continue;
    while (!errand->is_back)
        if (!take_back(workers, false) && !lend_a_hand(next_errand(workers, false)) &&
            !take_back(workers, true) && zmq_errno() != EINTR)
            return covey_socket_failure(error);
    return COVEY_OK;
}

enum {
    SENDING,
    TAKING
};

bool covey_chute_open(covey_chute *chute, void *context, void **sockets, const char *address)
{
    *chute = (covey_chute){.lock = COVEY_MUTEX_INIT, .sockets = sockets};
    return covey_socket_open(context, &sockets[SENDING], ZMQ_PUSH) &&
           covey_socket_open(context, &sockets[TAKING], ZMQ_PULL) &&
           covey_socket_bind(sockets[TAKING], address) &&
           covey_socket_connect(sockets[SENDING], address);
}

void covey_chute_close(covey_chute *chute)
{
    if (chute->sockets)
        covey_mutex_clear(&chute->lock);
}

bool covey_chute_put(covey_chute *chute, covey_errand *errand)
{
    errand->behind = NULL;
    covey_mutex_lock(&chute->lock);
    bool is_sent = true;
    if (chute->last) {
        chute->last->behind = errand;
    } else {
        is_sent = covey_socket_send(chute->sockets[SENDING], errand, sizeof *errand);
        chute->is_loaded = is_sent;
    }
    chute->last = is_sent ? errand : NULL;
    covey_mutex_unlock(&chute->lock);
    return is_sent;
}

covey_errand *covey_chute_take(covey_chute *chute, bool wait)
{
    /* Finding a socket empty costs both its ends a system call. */
    if (!wait && !chute->is_loaded)
        return NULL;
    size_t size;
    covey_errand *first = covey_socket_receive(chute->sockets[TAKING], wait, &size);
    if (!first)
        return NULL;
    covey_mutex_lock(&chute->lock);
    chute->last = NULL;
    chute->is_loaded = false;
    covey_mutex_unlock(&chute->lock);
    return first;
}
