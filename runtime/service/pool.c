/* Pools and their errands.
 *
 * To other actors a pool is a service, whose handler turns each request into a deferred call. That
 * adds an errand to the runtime's list and sends it to the workers. The answer is scheduled a fixed
 * number of ticks later, so results do not depend on how long the work takes. */
#include "runtime/service/pool.h"

#include <covey/reflect.h>

#include <inttypes.h>
#include <string.h>

#include "runtime/deferred.h"
#include "runtime/mail/busiest_sender.h"
#include "runtime/observe/tap.h"
#include "runtime/service/pool_workers.h"
#include "runtime/snapshot/journal.h"
#include "runtime/timers.h"

const covey_layout covey_cancel_type = COVEY_SIGNAL("cancel");

/* ---- Adding a pool ---- */

void covey_pool_destroy(covey_pool *pool, const covey_allocator *allocator)
{
    for (size_t i = 0; pool && i < COVEY_COUNT(pool->spaces); i++) {
        if (pool->spaces[i] && pool->options.release)
            pool->options.release(pool->spaces[i], allocator);
        covey_release(allocator, pool->spaces[i]);
    }
    covey_release(allocator, pool ? pool->slots : NULL);
    covey_release(allocator, pool);
}

static covey_status set_up(covey_runtime *runtime, covey_pool *pool)
{
    const covey_pool_options *options = &pool->options;
    pool->slots = covey_allocate_zeroed(&runtime->options.allocator, runtime->options.threads + 1,
                                        sizeof *pool->slots);
    if (!pool->slots)
        return covey_runtime_out_of_memory(runtime);
    for (uint32_t i = 0; i <= runtime->options.threads; i++) {
        pool->spaces[i] =
            covey_allocate_zeroed(&runtime->options.allocator, 1, options->worker_size);
        if (!pool->spaces[i])
            return covey_runtime_out_of_memory(runtime);
    }
    pool->handlers[0] = (covey_handler){options->request, .one = covey_defer_pool_message};
    pool->handlers[1] = (covey_handler){&covey_cancel_type, .one = covey_defer_pool_message};
    covey_service service = {sizeof service, options->name, pool->handlers,
                             .handler_count = COVEY_COUNT(pool->handlers)};
    covey_status status = covey_runtime_add_type(runtime, options->answer);
    if (status == COVEY_OK)
        status = covey_runtime_add_service(runtime, &service, NULL, COVEY_NOBODY, &pool->id);
    return status;
}

covey_status covey_runtime_add_pool(covey_runtime *runtime, const covey_pool_options *options,
                                    const void *settings, covey_id *id)
{
    covey_pool_options copy;
    if (!options || !id || !covey_copy_sized(&copy, sizeof copy, options) || !copy.work ||
        !copy.delay)
        return covey_error_set(&runtime->error, COVEY_ERROR_ARGUMENT,
                               "a pool needs its struct_size, a `work` function, a delay of 1 or "
                               "more and a place for its id");
    covey_pool *pool = covey_allocate_zeroed(&runtime->options.allocator, 1, sizeof *pool);
    if (!pool)
        return covey_runtime_out_of_memory(runtime);
    pool->options = copy;
    pool->settings = settings;
    covey_status status = set_up(runtime, pool);
    if (status != COVEY_OK) {
        covey_pool_destroy(pool, &runtime->options.allocator);
        return status;
    }
    runtime->kinds[covey_id_kind(pool->id)].pool = pool;
    *id = pool->id;
    return COVEY_OK;
}

/* ---- Working on an errand ---- */

const void *covey_errand_settings(const covey_errand *errand)
{
    return errand->pool->settings;
}

covey_blobs *covey_errand_blobs(const covey_errand *errand)
{
    return errand->blobs;
}

bool covey_errand_cancelled(const covey_errand *errand)
{
    return atomic_load_explicit(&errand->cancelled, memory_order_relaxed);
}

/* The stepping thread works too while it waits, so one worker fewer is needed. In real time it
 * never waits. */
uint32_t covey_worker_count(const covey_runtime *runtime)
{
    return runtime->options.threads - !runtime->options.realtime;
}

void covey_pool_replace_worker(const covey_runtime *runtime, const covey_pool *pool, uint64_t turn)
{
    uint32_t count = covey_worker_count(runtime);
    pool->slots[count ? 1 + turn % count : 0].is_crashed = true;
}

/* Gives a crashed worker's replacement a clean working space, on the worker's own thread. Returns
 * false if it has not crashed. */
static bool renew_worker(const covey_pool *pool, uint32_t number, const covey_allocator *allocator)
{
    if (!pool->slots[number].is_crashed)
        return false;
    pool->slots[number].is_crashed = false;
    if (pool->options.release)
        pool->options.release(pool->spaces[number], allocator);
    memset(pool->spaces[number], 0, pool->options.worker_size);
    return true;
}

/* If the worker crashes, what it was doing is thrown away and its replacement starts again. */
static covey_status work_on(covey_errand *errand, uint32_t number)
{
    const covey_pool *pool = errand->pool;
    uint64_t began = errand->is_timed ? covey_nanoseconds_now() : 0;
    covey_status status;
    renew_worker(pool, number, errand->blobs->allocator);
    do {
        memset(errand->answer, 0, pool->options.answer->size);
        status = pool->options.work(errand, pool->spaces[number], errand->request, errand->answer);
    } while (renew_worker(pool, number, errand->blobs->allocator));
    pool->slots[number].requests++;
    if (errand->is_timed)
        pool->slots[number].nanoseconds += covey_nanoseconds_now() - began;
    return status;
}

void covey_errand_perform(covey_errand *errand, uint32_t number)
{
    errand->birth = errand->blobs->births;
    if (!covey_errand_cancelled(errand))
        errand->status = work_on(errand, number);
}

/* ---- Taking and cancelling requests ---- */

uint64_t covey_runtime_unanswered(const covey_runtime *runtime)
{
    return runtime->errands.unanswered;
}

static size_t answer_offset(const covey_pool *pool)
{
    return ((size_t)pool->options.request->size + 15) / 16 * 16;
}

static size_t errand_size(const covey_pool *pool)
{
    return sizeof(covey_errand) + answer_offset(pool) + pool->options.answer->size;
}

static covey_status send_to_workers(covey_runtime *runtime, covey_errand *errand)
{
    covey_errands *errands = &runtime->errands;
    const covey_runtime_options *options = &runtime->options;
    if (!covey_worker_count(runtime) || runtime->playback)
        return COVEY_OK;
    covey_status status = COVEY_OK;
    if (!errands->workers)
        status = covey_workers_new(&errands->workers, &options->allocator,
                                   covey_worker_count(runtime), options->realtime, &runtime->error);
    return status == COVEY_OK ? covey_workers_send(errands->workers, errand, &runtime->error)
                              : status;
}

covey_status covey_errands_add(covey_runtime *runtime, const covey_pool *pool, covey_id sender,
                               uint64_t due, const void *request)
{
    covey_errands *errands = &runtime->errands;
    if (errands->bytes > runtime->options.max_mail_bytes)
        return covey_report_backlog(runtime, COVEY_STORE_REQUESTS, "requests are unanswered");
    covey_errand *errand = covey_allocate_zeroed(&runtime->options.allocator, 1, errand_size(pool));
    if (!errand)
        return covey_runtime_out_of_memory(runtime);
    errand->cancels_before = errands->cancel_count;
    errand->pool = pool;
    errand->blobs = &runtime->blobs;
    errand->sender = sender;
    errand->due = due;
    errand->is_timed = runtime->profiling;
    errand->birth = UINT64_MAX;
    errand->answer = errand->request + answer_offset(pool);
    memcpy(errand->request, request, pool->options.request->size);

    *(errands->last ? &errands->last->next : &errands->first) = errand;
    errands->last = errand;
    errands->unanswered++;
    errands->bytes += errand_size(pool);
    COVEY_TAP(runtime, covey_tap_request(runtime, errand));
    return send_to_workers(runtime, errand);
}

typedef struct cancellation {
    uint64_t key[2]; /* the pool and the sender */
    uint64_t serial; /* the number of cancellations so far, including this one */
} cancellation;

static const covey_hash_shape cancellation_shape = {2, sizeof(cancellation)};

covey_status covey_errands_note_cancel(covey_runtime *runtime, const covey_pool *pool,
                                       covey_id sender)
{
    covey_errands *errands = &runtime->errands;
    cancellation *cancel =
        covey_hash_map_insert(&errands->cancels, cancellation_shape, &runtime->options.allocator,
                              (uint64_t[]){pool->id, sender});
    if (!cancel)
        return covey_runtime_out_of_memory(runtime);
    cancel->serial = ++errands->cancel_count;
    return COVEY_OK;
}

void covey_errands_apply_cancels(covey_runtime *runtime)
{
    covey_errands *errands = &runtime->errands;
    if (!errands->cancels.count)
        return;
    for (covey_errand *errand = errands->first; errand; errand = errand->next) {
        const cancellation *cancel = covey_hash_map_find(
            &errands->cancels, cancellation_shape, (uint64_t[]){errand->pool->id, errand->sender});
        if (cancel && cancel->serial > errand->cancels_before && !covey_errand_cancelled(errand)) {
            errand->cancelled = true;
            errands->unanswered--;
        }
    }
    covey_hash_map_clear(&errands->cancels, &runtime->options.allocator);
}

/* ---- Answering ---- */

/* Waits for an errand that is due, or does it here if there are no workers. Afterwards its
 * `is_done` is set, unless there was no need to wait for it. */
static covey_status finish_if_due(covey_runtime *runtime, covey_errand *errand)
{
    bool wanted_now = errand->due <= runtime->tick && !covey_errand_cancelled(errand);
    if (runtime->errands.workers)
        return wanted_now && !runtime->options.realtime
                   ? covey_workers_await(runtime->errands.workers, errand, &runtime->error)
                   : COVEY_OK;
    if ((wanted_now && !runtime->playback) || covey_errand_cancelled(errand)) {
        covey_errand_perform(errand, 0);
        errand->is_done = true;
    }
    return COVEY_OK;
}

static covey_status schedule_answer(covey_runtime *runtime, const covey_errand *errand)
{
    const covey_pool *pool = errand->pool;
    covey_status status = errand->status;
    runtime->errands.unanswered--;
    COVEY_TAP(runtime, covey_tap_answer(runtime, errand));
    if (status == COVEY_OK)
        return covey_schedule_message(
            runtime, covey_moment_of(runtime->tick, 0),
            &(covey_message){pool->id, errand->sender, pool->options.answer, errand->answer});
    char name[COVEY_NAME_ROOM];
    return covey_error_set(&runtime->error, status, "at tick %" PRIu64 ", %s %s a request from %s",
                           runtime->tick, pool->options.name,
                           status == COVEY_ERROR_MEMORY ? "ran out of memory for" : "refused",
                           covey_runtime_name(runtime, errand->sender, name, sizeof name));
}

covey_status covey_errands_answer(covey_runtime *runtime)
{
    covey_errands *errands = &runtime->errands;
    covey_status status =
        errands->workers ? covey_workers_collect(errands->workers, &runtime->error) : COVEY_OK;
    uint64_t skipped = 0;
    errands->last = NULL;
    for (covey_errand **link = &errands->first, *errand; (errand = *link);) {
        if (status == COVEY_OK)
            status = finish_if_due(runtime, errand);
        bool cancelled = covey_errand_cancelled(errand);
        if (status != COVEY_OK || !errand->is_done || (!cancelled && errand->due > runtime->tick)) {
            errands->last = errand;
            link = &errand->next;
            skipped += !cancelled;
            continue;
        }
        if (!cancelled) {
            covey_journal_answer(runtime, errand, skipped);
            status = schedule_answer(runtime, errand);
            skipped = 0;
        }
        *link = errand->next;
        errands->bytes -= errand_size(errand->pool);
        covey_release(&runtime->options.allocator, errand);
    }
    return status;
}

void covey_errands_clear(covey_runtime *runtime)
{
    covey_errands *errands = &runtime->errands;
    const covey_allocator *allocator = &runtime->options.allocator;
    for (covey_errand *errand = errands->first; errand; errand = errand->next)
        errand->cancelled = true;
    covey_workers_destroy(errands->workers, allocator);
    while (errands->first) {
        covey_errand *errand = errands->first;
        errands->first = errand->next;
        covey_release(allocator, errand);
    }
    covey_hash_map_clear(&errands->cancels, allocator);
    *errands = (covey_errands){0};
}
