/* Actors that do everything at random: send, broadcast, delay, spawn, stop, join and set timers.
 *
 * One behaviour takes messages singly and one in runs, and a service answers both. Every letter
 * says when and by whom it was sent, and a receiver fails if one comes out of canonical order. */
#ifndef COVEY_TESTS_RUNTIME_SUPPORT_RANDOM_ACTORS_H
#define COVEY_TESTS_RUNTIME_SUPPORT_RANDOM_ACTORS_H

#include "tests/harness.h"

typedef struct rabble {
    covey_runtime *runtime;
    covey_id kinds[2];
    covey_id club, mirror;
} rabble;

/* Registers everything, and spawns `count` of each behaviour. */
covey_status gather_rabble(rabble *crowd, covey_runtime *runtime, uint32_t count);

#endif
