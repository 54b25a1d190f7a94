/* Actors that do everything at random: send, broadcast, delay, spawn, stop, join and set timers.
 *
 * One behaviour takes messages singly and one takes them in runs, and an echo service, registered
 * as "mirror", answers both. Every message says when and by whom it was sent, and its receiver
 * fails if it arrives out of canonical order. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_RANDOM_ACTORS_H
#define COVEY_TESTS_RUNTIME_SUPPORT_RANDOM_ACTORS_H

#include "tests/harness.h"

typedef struct random_actors {
    covey_runtime *runtime;
    covey_id kinds[2];
    covey_id group, echo;
} random_actors;

/* Registers everything, and spawns `count` of each behaviour. */
covey_status random_actors_init(random_actors *population, covey_runtime *runtime, uint32_t count);

#endif
