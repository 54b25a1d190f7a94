#include "sim/cli/sweep/workers.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>
#include <time.h>

#include "sim/cli/main.h"
#include "sim/cli/signals.h"

typedef struct hand {
    alignas(64) _Atomic float share;
    workers *workers;
    pthread_t thread;
} hand;

struct workers {
    const setup *setup;
    run_source run_source;
    uint32_t threads;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    size_t started, finished;
    hand worker_count[];
};

static void *work(void *argument)
{
    hand *hand = argument;
    workers *workers = hand->workers;
    for (size_t run;
         !is_interrupted() && workers->run_source.take(workers->run_source.self, &run);) {
        covey_error error;
        row *row = run_one(workers->setup, run, workers->threads, &hand->share, &error);
        hand->share = 0;
        if (row || error.status != COVEY_OK)
            workers->run_source.give(workers->run_source.self, run, row,
                                     row ? NULL : error.message);
    }
    pthread_mutex_lock(&workers->lock);
    workers->finished++;
    pthread_cond_signal(&workers->ended);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

workers *workers_new(const setup *setup, run_source run_source, size_t worker_count,
                     uint32_t threads)
{
    workers *workers =
        covey_allocate_zeroed(NULL, 1, sizeof *workers + worker_count * sizeof(hand));
    if (!workers) {
        report_error(STATUS_FAILED, "out of memory");
        return NULL;
    }
    workers->setup = setup;
    workers->run_source = run_source;
    workers->threads = threads;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&workers->ended, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&workers->lock, NULL);
    heap_keep_freed_memory();

    sigset_t before = signals_block();
    int cause = 0;
    while (workers->started < worker_count && !cause) {
        hand *hand = &workers->worker_count[workers->started];
        hand->workers = workers;
        cause = pthread_create(&hand->thread, NULL, work, hand);
        workers->started += !cause;
    }
    signals_unblock(&before);
    if (workers->started > 0 || !cause)
        return workers;
    report_error(STATUS_FAILED, "cannot start a thread: %s", strerror(cause));
    workers_destroy(workers);
    return NULL;
}

bool workers_wait(workers *workers, double seconds)
{
    const long second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += (long)(seconds * (double)second);
    until.tv_sec += until.tv_nsec / second;
    until.tv_nsec %= second;
    pthread_mutex_lock(&workers->lock);
    while (workers->finished < workers->started &&
           pthread_cond_timedwait(&workers->ended, &workers->lock, &until) == 0)
        continue;
    bool have_finished = workers->finished == workers->started;
    pthread_mutex_unlock(&workers->lock);
    return have_finished;
}

double workers_progress(const workers *workers)
{
    double runs = 0;
    for (size_t i = 0; i < workers->started; i++)
        runs += atomic_load_explicit(&workers->worker_count[i].share, memory_order_relaxed);
    return runs;
}

void workers_destroy(workers *workers)
{
    if (!workers)
        return;
    for (size_t i = 0; i < workers->started; i++)
        pthread_join(workers->worker_count[i].thread, NULL);
    pthread_cond_destroy(&workers->ended);
    pthread_mutex_destroy(&workers->lock);
    covey_release(NULL, workers);
}
