#include "runtime/threads/thread_pool.h"

#include "runtime/base/os.h"
#include "runtime/id.h"

#include <fenv.h>
#include <stdalign.h>
#include <stdatomic.h>

/* Longer than the gaps within a tick. Waking a thread can take this long on a virtual machine. */
#define SPIN_NANOSECONDS 1000000

/* Where threads sleep until something that they watch has changed. */
typedef struct bell {
    covey_mutex lock;
    covey_condition rung;
    atomic_uint sleepers;
} bell;

typedef struct worker {
    covey_thread_pool *thread_pool;
    covey_thread thread;
    uint32_t number;
} worker;

struct covey_thread_pool {
    /* `task` and `argument` are read only by a thread that holds a claim. */
    alignas(64) _Atomic uint64_t unclaimed;
    atomic_bool closing;
    atomic_bool wants_extras;
    covey_task *task;
    void *argument;
    alignas(64) atomic_uint unfinished;
    alignas(64) bell work;
    bell extra_work; /* for the workers that have no processor of their own */
    bell done;
    uint32_t hands;
    uint64_t stride; /* bits 0, hands, 2 * hands and so on */
    int64_t process;
    uint32_t worker_count;
    worker workers[COVEY_MAX_THREADS];
};

static void await(covey_thread_pool *thread_pool, bell *bell, bool (*ready)(covey_thread_pool *),
                  bool spin_first)
{
    for (uint64_t deadline = 0; spin_first;) {
        for (int spin = 0; spin < 128; spin++) {
            if (ready(thread_pool))
                return;
            covey_cpu_relax();
        }
        uint64_t now = covey_nanoseconds_now();
        deadline = deadline ? deadline : now + SPIN_NANOSECONDS;
        if (now >= deadline)
            break;
        covey_thread_yield(); /* the thread that is waited for may need this core */
    }
    /* The sleeper counts itself and then looks; the ringer changes things and then counts. Both
     * are sequentially consistent, so one of them always sees the other. */
    covey_mutex_lock(&bell->lock);
    atomic_fetch_add(&bell->sleepers, 1);
    while (!ready(thread_pool))
        covey_condition_wait(&bell->rung, &bell->lock);
    atomic_fetch_sub(&bell->sleepers, 1);
    covey_mutex_unlock(&bell->lock);
}

static void ring(bell *bell)
{
    if (!atomic_load(&bell->sleepers))
        return;
    covey_mutex_lock(&bell->lock);
    covey_condition_wake_all(&bell->rung);
    covey_mutex_unlock(&bell->lock);
}

static bool has_work(covey_thread_pool *thread_pool)
{
    return atomic_load(&thread_pool->unclaimed) || atomic_load(&thread_pool->closing);
}

static bool has_extra_work(covey_thread_pool *thread_pool)
{
    return (atomic_load(&thread_pool->wants_extras) && atomic_load(&thread_pool->unclaimed)) ||
           atomic_load(&thread_pool->closing);
}

static bool is_done(covey_thread_pool *thread_pool)
{
    return atomic_load(&thread_pool->unfinished) == 0;
}

static void perform(covey_thread_pool *thread_pool, uint32_t number)
{
    thread_pool->task(thread_pool->argument, number);
    if (atomic_fetch_sub(&thread_pool->unfinished, 1) == 1)
        ring(&thread_pool->done);
}

static void claim_tasks(covey_thread_pool *thread_pool, uint32_t thread)
{
    uint64_t own = thread_pool->stride << thread;
    for (uint64_t open; (open = atomic_load(&thread_pool->unclaimed));) {
        /* Another thread's are taken from the end that it will come to last. */
        uint32_t number =
            (uint32_t)(open & own ? __builtin_ctzll(open & own) : 63 - __builtin_clzll(open));
        uint64_t bit = (uint64_t)1 << number;
        if (atomic_fetch_and(&thread_pool->unclaimed, ~bit) & bit)
            perform(thread_pool, number);
    }
}

static void *work(void *argument)
{
    const worker *self = argument;
    covey_thread_pool *thread_pool = self->thread_pool;
    (void)fesetenv(FE_DFL_ENV);
    /* It starts asleep, since a runtime may never have a round to share. */
    for (bool has_worked = false; !atomic_load(&thread_pool->closing); has_worked = true) {
        if (self->number < thread_pool->hands)
            await(thread_pool, &thread_pool->work, has_work, has_worked);
        else
            await(thread_pool, &thread_pool->extra_work, has_extra_work, has_worked);
        claim_tasks(thread_pool, self->number);
    }
    return NULL;
}

uint32_t covey_thread_pool_concurrency(const covey_thread_pool *thread_pool)
{
    return thread_pool->hands;
}

void covey_thread_pool_run(covey_thread_pool *thread_pool, uint64_t numbers, uint32_t hands,
                           covey_task *task, void *argument)
{
    thread_pool->task = task;
    thread_pool->argument = argument;
    atomic_store_explicit(&thread_pool->unfinished, (unsigned)__builtin_popcountll(numbers),
                          memory_order_relaxed);
    uint32_t first = covey_pop_lowest_bit(&numbers);
    if (atomic_load(&thread_pool->wants_extras) != (hands > thread_pool->hands))
        atomic_store(&thread_pool->wants_extras, hands > thread_pool->hands);
    atomic_store(&thread_pool->unclaimed, numbers);
    ring(&thread_pool->work);
    if (hands > thread_pool->hands)
        ring(&thread_pool->extra_work);
    perform(thread_pool, first);
    claim_tasks(thread_pool, 0);
    await(thread_pool, &thread_pool->done, is_done, true);
}

static bool start_workers(covey_thread_pool *thread_pool, uint32_t threads)
{
    for (; thread_pool->worker_count + 1 < threads; thread_pool->worker_count++) {
        worker *next = &thread_pool->workers[thread_pool->worker_count];
        *next = (worker){.thread_pool = thread_pool, .number = thread_pool->worker_count + 1};
        if (covey_thread_start(&next->thread, work, next) != 0)
            return false;
        covey_thread_move_away(next->thread);
    }
    return true;
}

covey_status covey_thread_pool_new(covey_thread_pool **thread_pool,
                                   const covey_allocator *allocator, uint32_t threads,
                                   covey_error *error)
{
    *thread_pool = covey_allocate_zeroed(allocator, 1, sizeof **thread_pool);
    if (!*thread_pool)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    bell *bells[] = {&(*thread_pool)->work, &(*thread_pool)->extra_work, &(*thread_pool)->done};
    for (size_t i = 0; i < COVEY_COUNT(bells); i++) {
        covey_mutex_init(&bells[i]->lock);
        covey_condition_init(&bells[i]->rung);
    }
    (*thread_pool)->process = covey_process_id();
    uint32_t processors = covey_processors();
    (*thread_pool)->hands = threads < processors ? threads : processors;
    for (uint32_t bit = 0; bit < COVEY_MAX_THREADS; bit += (*thread_pool)->hands)
        (*thread_pool)->stride |= (uint64_t)1 << bit;
    if (start_workers(*thread_pool, threads))
        return COVEY_OK;
    uint32_t started = (*thread_pool)->worker_count + 1;
    covey_thread_pool_destroy(*thread_pool, allocator);
    *thread_pool = NULL;
    return covey_error_set(error, COVEY_ERROR_SYSTEM,
                           "only %u of %u threads could be started; ask for fewer", started,
                           threads);
}

static void dismiss(covey_thread_pool *thread_pool)
{
    atomic_store(&thread_pool->closing, true);
    ring(&thread_pool->work);
    ring(&thread_pool->extra_work);
    for (uint32_t i = 0; i < thread_pool->worker_count; i++)
        covey_thread_join(thread_pool->workers[i].thread);
    bell *bells[] = {&thread_pool->work, &thread_pool->extra_work, &thread_pool->done};
    for (size_t i = 0; i < COVEY_COUNT(bells); i++) {
        covey_mutex_clear(&bells[i]->lock);
        covey_condition_clear(&bells[i]->rung);
    }
}

void covey_thread_pool_destroy(covey_thread_pool *thread_pool, const covey_allocator *allocator)
{
    /* The child of a fork() has none of the threads, and would wait for them for ever. */
    if (thread_pool && thread_pool->process == covey_process_id())
        dismiss(thread_pool);
    covey_release(allocator, thread_pool);
}
