#include "runtime/workers.h"

#include "runtime/crew.h"
#include "runtime/socket.h"

#include <errno.h>
#include <fenv.h>
#include <unistd.h>

#define LOWER_PRIORITY_BY 10

/* Each queue's sending end comes first. */
enum {
    SEND,
    TAKE,
    RETURN,
    COLLECT,
    SOCKETS
};

typedef struct worker {
    covey_workers *all;
    pthread_t thread;
    uint32_t number;
} worker;

struct covey_workers {
    covey_switchboard board;
    void *sockets[SOCKETS];
    pthread_mutex_t taking, returning; /* a socket is one thread's at a time */
    atomic_long
        returned; /* errands in the queue back; counted just after sending, so it can be -1 */
    atomic_bool closing;
    bool give_way;
    uint32_t count;
    worker workers[COVEY_MAX_THREADS];
};

static covey_errand *receive(covey_workers *workers, int socket, bool wait)
{
    size_t size;
    return covey_socket_receive(workers->sockets[socket], wait, &size);
}

static void *work(void *argument)
{
    const worker *self = argument;
    covey_workers *all = self->all;
    (void)fesetenv(FE_DFL_ENV);
#ifdef __linux__ /* where it applies to the one thread */
    if (all->give_way)
        (void)!nice(LOWER_PRIORITY_BY);
#endif
    while (!all->closing) {
        pthread_mutex_lock(&all->taking);
        covey_errand *errand = receive(all, TAKE, true);
        pthread_mutex_unlock(&all->taking);
        if (!errand)
            continue;
        covey_errand_perform(errand, self->number);
        pthread_mutex_lock(&all->returning);
        covey_socket_send(all->sockets[RETURN], errand, sizeof *errand);
        all->returned++;
        pthread_mutex_unlock(&all->returning);
    }
    return NULL;
}

static bool open_queue(covey_workers *workers, int sending, const char *address)
{
    void **ends = &workers->sockets[sending];
    return covey_socket_open(workers->board.context, &ends[0], ZMQ_PUSH) &&
           covey_socket_open(workers->board.context, &ends[1], ZMQ_PULL) &&
           covey_socket_bind(ends[1], address) && covey_socket_connect(ends[0], address);
}

static covey_status start(covey_workers *workers, uint32_t count, covey_error *error)
{
    covey_status status = covey_socket_context(&workers->board, SOCKETS, error);
    if (status != COVEY_OK)
        return status;
    if (!open_queue(workers, SEND, "inproc://errands") ||
        !open_queue(workers, RETURN, "inproc://answers"))
        return covey_socket_failure(error);
    for (; workers->count < count; workers->count++) {
        worker *next = &workers->workers[workers->count];
        *next = (worker){.all = workers, .number = workers->count + 1};
        if (!covey_thread_start(&next->thread, work, next))
            return covey_error_set(error, COVEY_ERROR_SYSTEM,
                                   "only %u of %u background threads could be started; ask for "
                                   "fewer threads",
                                   workers->count, count);
    }
    return COVEY_OK;
}

covey_status covey_workers_new(covey_workers **workers, const covey_allocator *allocator,
                               uint32_t count, bool give_way, covey_error *error)
{
    covey_workers *made = covey_allocate_zeroed(allocator, 1, sizeof *made);
    if (!made)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    made->taking = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    made->returning = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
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
    covey_socket_hang_up(&workers->board);
    for (uint32_t i = 0; i < workers->count && !covey_socket_is_inherited(&workers->board); i++)
        pthread_join(workers->workers[i].thread, NULL);
    covey_socket_context_end(&workers->board, workers->sockets, SOCKETS);
    pthread_mutex_destroy(&workers->taking);
    pthread_mutex_destroy(&workers->returning);
    covey_release(allocator, workers);
}

covey_status covey_workers_send(covey_workers *workers, covey_errand *errand, covey_error *error)
{
    if (covey_socket_send(workers->sockets[SEND], errand, sizeof *errand))
        return COVEY_OK;
    return covey_socket_failure(error);
}

/* Finding a socket empty costs both its ends a system call, so the count is looked at first. */
static bool take_back(covey_workers *workers, bool wait)
{
    covey_errand *errand = wait || workers->returned > 0 ? receive(workers, COLLECT, wait) : NULL;
    if (errand) {
        workers->returned--;
        (void)atomic_load_explicit(&errand->status, memory_order_acquire);
        errand->is_back = true;
    }
    return errand;
}

void covey_workers_collect(covey_workers *workers)
{
    while (take_back(workers, false))
        continue;
}

/* A worker that keeps the socket is waiting at an empty queue, so there is then nothing to take. */
static bool lend_a_hand(covey_workers *workers)
{
    if (pthread_mutex_trylock(&workers->taking) != 0)
        return false;
    covey_errand *errand = receive(workers, TAKE, false);
    pthread_mutex_unlock(&workers->taking);
    if (errand) {
        covey_errand_perform(errand, 0);
        errand->is_back = true;
    }
    return errand;
}

covey_status covey_workers_await(covey_workers *workers, const covey_errand *errand,
                                 covey_error *error)
{
    while (!errand->is_back)
        if (!take_back(workers, false) && !lend_a_hand(workers) && !take_back(workers, true) &&
            (zmq_errno() != EINTR || covey_socket_is_inherited(&workers->board)))
            return covey_socket_failure(error);
    return COVEY_OK;
}
