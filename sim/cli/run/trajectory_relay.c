#include "sim/cli/run/trajectory_relay.h"

#include <pthread.h>
#include <stdlib.h>

/* Only one writes at a time, and that is about a quarter of the work. */
#define MOST_THREADS 4

typedef struct relay {
    output *output; /* belongs to whoever has the leg whose turn it is */
    relay_leg *compose;
    const void *user;
    pthread_mutex_t lock;
    pthread_cond_t has_turned;
    size_t legs, taken, turn;
} relay;

static void *run_legs(void *argument)
{
    relay *relay = argument;
    output draft = {0};
    pthread_mutex_lock(&relay->lock);
    while (relay->taken < relay->legs) {
        size_t leg = relay->taken++;
        pthread_mutex_unlock(&relay->lock);
        relay->compose(relay->user, leg, &draft);

        pthread_mutex_lock(&relay->lock);
        while (relay->turn != leg)
            pthread_cond_wait(&relay->has_turned, &relay->lock);
        pthread_mutex_unlock(&relay->lock);
        output_take_rows(relay->output, &draft);

        pthread_mutex_lock(&relay->lock);
        if (relay->output->failure)
            relay->taken = relay->legs;
        relay->turn++;
        pthread_cond_broadcast(&relay->has_turned);
    }
    pthread_mutex_unlock(&relay->lock);
    free(draft.buffer);
    return NULL;
}

void relay_run(output *output, size_t legs, uint32_t threads, relay_leg *compose, const void *user)
{
    relay relay = {output,      compose, user, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                   .legs = legs};
    pthread_t others[MOST_THREADS - 1];
    size_t count = 0;
    while (count + 1 < threads && count < COVEY_COUNT(others) && 2 * (count + 1) < legs &&
           pthread_create(&others[count], NULL, run_legs, &relay) == 0)
        count++;
    run_legs(&relay);
    while (count)
        pthread_join(others[--count], NULL);
}
