#include "sim/cli/sweep/workers.h"

#include <pthread.h>
#include <stdalign.h>
#include <string.h>
#include <time.h>

#include "sim/cli/main.h"
#include "sim/cli/signals.h"

typedef struct hand {
    alignas(64) _Atomic float share;
    crew *crew;
    pthread_t thread;
} hand;

struct crew {
    const setup *setup;
    dealer dealer;
    uint32_t threads;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    size_t started, finished;
    hand hands[];
};

static void *work(void *argument)
{
    hand *hand = argument;
    crew *crew = hand->crew;
    for (size_t run; !is_interrupted() && crew->dealer.take(crew->dealer.self, &run);) {
        covey_error error;
        row *row = trial_run(crew->setup, run, crew->threads, &hand->share, &error);
        hand->share = 0;
        if (row || error.status != COVEY_OK)
            crew->dealer.give(crew->dealer.self, run, row, row ? NULL : error.message);
    }
    pthread_mutex_lock(&crew->lock);
    crew->finished++;
    pthread_cond_signal(&crew->ended);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

crew *crew_start(const setup *setup, dealer dealer, size_t hands, uint32_t threads)
{
    crew *crew = covey_allocate_zeroed(NULL, 1, sizeof *crew + hands * sizeof(hand));
    if (!crew) {
        complain(STATUS_FAILED, "out of memory");
        return NULL;
    }
    crew->setup = setup;
    crew->dealer = dealer;
    crew->threads = threads;
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&crew->ended, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&crew->lock, NULL);
    heap_keep_freed_memory();

    sigset_t before = interrupts_block();
    int cause = 0;
    while (crew->started < hands && !cause) {
        hand *hand = &crew->hands[crew->started];
        hand->crew = crew;
        cause = pthread_create(&hand->thread, NULL, work, hand);
        crew->started += !cause;
    }
    interrupts_unblock(&before);
    if (crew->started > 0 || !cause)
        return crew;
    complain(STATUS_FAILED, "cannot start a thread: %s", strerror(cause));
    crew_end(crew);
    return NULL;
}

bool crew_wait(crew *crew, double seconds)
{
    const long second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += (long)(seconds * (double)second);
    until.tv_sec += until.tv_nsec / second;
    until.tv_nsec %= second;
    pthread_mutex_lock(&crew->lock);
    while (crew->finished < crew->started &&
           pthread_cond_timedwait(&crew->ended, &crew->lock, &until) == 0)
        continue;
    bool have_finished = crew->finished == crew->started;
    pthread_mutex_unlock(&crew->lock);
    return have_finished;
}

double crew_progress(const crew *crew)
{
    double runs = 0;
    for (size_t i = 0; i < crew->started; i++)
        runs += atomic_load_explicit(&crew->hands[i].share, memory_order_relaxed);
    return runs;
}

void crew_end(crew *crew)
{
    if (!crew)
        return;
    for (size_t i = 0; i < crew->started; i++)
        pthread_join(crew->hands[i].thread, NULL);
    pthread_cond_destroy(&crew->ended);
    pthread_mutex_destroy(&crew->lock);
    covey_release(NULL, crew);
}
