/* Starts a sweep's worker threads, and waits for them. */
#include "sim/cli/sweep/workers.h"

#include <stdalign.h>
#include <string.h>

#include "runtime/base/os.h"
#include "sim/cli/common/process.h"
#include "sim/cli/common/signals.h"

typedef struct worker {
    /* This is written at every tick, so each worker has a cache line of its own. */
    alignas(64) _Atomic float progress;
    workers *workers;
    covey_thread thread;
} worker;

struct workers {
    const setup *setup;
    run_source source;
    uint32_t threads;
    covey_mutex lock;
    covey_condition ended;
    size_t started, finished;
    worker list[];
};

static void *work(void *argument)
{
    worker *worker = argument;
    workers *workers = worker->workers;
    for (size_t run; !is_interrupted() && workers->source.take(workers->source.self, &run);) {
        covey_error error;
        row *row = run_one(workers->setup, run, workers->threads, &worker->progress, &error);
        worker->progress = 0;
        if (row || error.status != COVEY_OK)
            workers->source.give(workers->source.self, run, row, row ? NULL : error.message);
    }
    covey_mutex_lock(&workers->lock);
    workers->finished++;
    covey_condition_wake_all(&workers->ended);
    covey_mutex_unlock(&workers->lock);
    return NULL;
}

workers *workers_new(const setup *setup, run_source source, size_t worker_count, uint32_t threads)
{
    workers *workers =
        covey_allocate_zeroed(NULL, 1, sizeof *workers + worker_count * sizeof(worker));
    if (!workers) {
        report_error(STATUS_FAILED, "out of memory");
        return NULL;
    }
    workers->setup = setup;
    workers->source = source;
    workers->threads = threads;
    covey_condition_init(&workers->ended);
    covey_mutex_init(&workers->lock);
    heap_keep_freed_memory();

    int cause = 0;
    while (workers->started < worker_count && !cause) {
        worker *worker = &workers->list[workers->started];
        worker->workers = workers;
        cause = covey_thread_start(&worker->thread, work, worker);
        workers->started += !cause;
    }
    if (workers->started > 0 || !cause)
        return workers;
    report_error(STATUS_FAILED, "cannot start a thread: %s", strerror(cause));
    workers_destroy(workers);
    return NULL;
}

bool workers_wait(workers *workers, double seconds)
{
    uint64_t deadline = covey_nanoseconds_now() + (uint64_t)(seconds * 1e9);
    covey_mutex_lock(&workers->lock);
    while (workers->finished < workers->started &&
           covey_condition_wait_until(&workers->ended, &workers->lock, deadline))
        continue;
    bool have_finished = workers->finished == workers->started;
    covey_mutex_unlock(&workers->lock);
    return have_finished;
}

double workers_progress(const workers *workers)
{
    double runs = 0;
    for (size_t i = 0; i < workers->started; i++)
        runs += atomic_load_explicit(&workers->list[i].progress, memory_order_relaxed);
    return runs;
}

void workers_destroy(workers *workers)
{
    if (!workers)
        return;
    for (size_t i = 0; i < workers->started; i++)
        covey_thread_join(workers->list[i].thread);
    covey_condition_clear(&workers->ended);
    covey_mutex_clear(&workers->lock);
    covey_release(NULL, workers);
}
