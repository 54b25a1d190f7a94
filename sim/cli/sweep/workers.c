/* A sweep's worker threads, and what they do for each run: step its world to the end, and average
 * its metrics over the second half. */
#include "sim/cli/sweep/workers.h"

#include <inttypes.h>
#include <math.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/os.h"
#include "sim/cli/common/signals.h"
#include "sim/cli/run/metric_set.h"

/* ---- One run ---- */

typedef struct run_state {
    covey_world *world;
    metric_set metric_set; /* the plan's metrics that this world has */
    size_t *columns;       /* the index of each of those in the plan */
    double *sums;
    /* A run that may stop early does not know where its second half will begin. So it keeps the
     * values of every tick that may yet be in that half, from tick `oldest` on. */
    bool keeps_ticks;
    double *kept;
    size_t kept_count, kept_capacity; /* in values */
    uint64_t oldest;
} run_state;

static covey_status out_of_memory(covey_error *error)
{
    return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory for the metrics");
}

static covey_status choose_metrics(run_state *run_state, const plan *plan, covey_error *error)
{
    metric_set *metric_set = &run_state->metric_set;
    metric_set->indexes = calloc(plan->metric_count, sizeof *metric_set->indexes);
    metric_set->values = calloc(plan->metric_count, sizeof *metric_set->values);
    run_state->columns = calloc(plan->metric_count, sizeof *run_state->columns);
    run_state->sums = calloc(plan->metric_count, sizeof *run_state->sums);
    if (!metric_set->indexes || !metric_set->values || !run_state->columns || !run_state->sums)
        return out_of_memory(error);
    for (size_t column = 0; column < plan->metric_count; column++)
        if (covey_world_find_metric(run_state->world, plan_metric(plan, column),
                                    &metric_set->indexes[metric_set->count], NULL) == COVEY_OK)
            run_state->columns[metric_set->count++] = column;
    return COVEY_OK;
}

static void add_to_sums(run_state *run_state, const double *values)
{
    for (size_t i = 0; i < run_state->metric_set.count; i++)
        run_state->sums[i] += values[i];
}

/* Returns how many of the kept values would be too early for the second half, if the run ended at
 * `tick`. */
static size_t stale_count(const run_state *run_state, uint64_t tick)
{
    return (size_t)(tick / 2 + 1 - run_state->oldest) * run_state->metric_set.count;
}

static covey_status keep_tick(run_state *run_state, uint64_t tick, covey_error *error)
{
    size_t stale = stale_count(run_state, tick), width = run_state->metric_set.count;
    if (stale > 0 && stale >= run_state->kept_count / 4) {
        run_state->kept_count -= stale;
        memmove(run_state->kept, run_state->kept + stale,
                run_state->kept_count * sizeof *run_state->kept);
        run_state->oldest = tick / 2 + 1;
    }
    if (!covey_reserve(NULL, &run_state->kept, &run_state->kept_capacity,
                       run_state->kept_count + width + 1, sizeof *run_state->kept))
        return out_of_memory(error);
    memcpy(run_state->kept + run_state->kept_count, run_state->metric_set.values,
           width * sizeof *run_state->kept);
    run_state->kept_count += width;
    return COVEY_OK;
}

/* In a row, NaN means that the world lacks the metric. So a run that really measures a NaN must
 * fail. */
static covey_status measure(run_state *run_state, covey_error *error)
{
    const metric_set *metric_set = &run_state->metric_set;
    covey_status status = metric_set_measure(&run_state->metric_set, run_state->world, error);
    const char *name =
        status == COVEY_OK ? metric_set_find_nan(metric_set, run_state->world) : NULL;
    return name ? covey_error_set(error, COVEY_ERROR_INPUT, "at tick %" PRIu64 ", %s is NaN",
                                  covey_world_tick(run_state->world), name)
                : status;
}

static covey_status note_tick(run_state *run_state, covey_error *error)
{
    uint64_t tick = covey_world_tick(run_state->world);
    if (!run_state->keeps_ticks && tick > 0 && tick <= covey_world_final_tick(run_state->world) / 2)
        return COVEY_OK;
    covey_status status = measure(run_state, error);
    if (status == COVEY_OK && run_state->keeps_ticks && tick > 0)
        return keep_tick(run_state, tick, error);
    add_to_sums(run_state, run_state->metric_set.values);
    return status;
}

static covey_status step_to_end(run_state *run_state, _Atomic float *progress, bool *is_over,
                                covey_error *error)
{
    covey_world *world = run_state->world;
    const float per_tick = 1 / ((float)covey_world_final_tick(world) + 1);
    covey_status status = COVEY_OK;
    while (status == COVEY_OK && !*is_over && !is_interrupted()) {
        /* A run of no ticks, or one that is over at the start, is measured at tick 0. */
        status = covey_world_tick(world) == 0 ? covey_world_advance(world, 0, is_over) : COVEY_OK;
        if (status == COVEY_OK && !*is_over)
            status = covey_world_advance(world, 1, is_over);
        if (status == COVEY_OK)
            status = note_tick(run_state, error);
        else
            *error = *covey_world_error(world);
        atomic_store_explicit(progress, (float)covey_world_tick(world) * per_tick,
                              memory_order_relaxed);
    }
    return status;
}

static row *make_row(run_state *run_state, const plan *plan, size_t run, covey_error *error)
{
    row *row = malloc(row_size(plan));
    if (!row) {
        out_of_memory(error);
        return NULL;
    }
    uint64_t ticks = covey_world_tick(run_state->world), counted = ticks ? ticks - ticks / 2 : 1;
    *row = (struct row){plan_fingerprint(plan, run), plan_seed(plan, run),
                        covey_world_hash(run_state->world), ticks};
    for (size_t i = stale_count(run_state, ticks); i < run_state->kept_count;
         i += run_state->metric_set.count)
        add_to_sums(run_state, run_state->kept + i);
    for (size_t i = 0; i < 2 * plan->metric_count; i++)
        row->values[i] = NAN;
    for (size_t i = 0; i < run_state->metric_set.count; i++) {
        row->values[run_state->columns[i]] = run_state->sums[i] / (double)counted;
        row->values[plan->metric_count + run_state->columns[i]] = run_state->metric_set.values[i];
    }
    return row;
}

/* Does a run and returns its row. `*progress` rises from 0 to 1 as it goes. Returns NULL if the run
 * fails or is interrupted. After an interrupt, the error's status is COVEY_OK. */
static row *run_one(const setup *setup, size_t run, uint32_t threads, _Atomic float *progress,
                    covey_error *error)
{
    error->status = COVEY_OK;
    run_state run_state = {.oldest = 1};
    uint64_t fingerprint = 0;
    covey_status status =
        setup_open(setup, run, true, threads, &run_state.world, &fingerprint, error);
    if (status == COVEY_OK && fingerprint != plan_fingerprint(&setup->plan, run))
        status = covey_error_set(error, COVEY_ERROR_INPUT,
                                 "a file that it reads, an option or covey itself is not as it was "
                                 "when and where the sweep began");
    if (status == COVEY_OK) {
        run_state.keeps_ticks = covey_world_may_stop_early(run_state.world);
        status = choose_metrics(&run_state, &setup->plan, error);
    }
    bool is_over = false;
    if (status == COVEY_OK)
        status = step_to_end(&run_state, progress, &is_over, error);
    row *row =
        status == COVEY_OK && is_over ? make_row(&run_state, &setup->plan, run, error) : NULL;
    covey_world_close(run_state.world);
    metric_set_clear(&run_state.metric_set);
    free(run_state.columns);
    free(run_state.sums);
    covey_release(NULL, run_state.kept);
    return row;
}

/* ---- The threads ---- */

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
