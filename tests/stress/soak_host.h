/* The host of soak.yaml: a world that is recorded, and meddled with at every tick. What it does
 * follows from the world's state alone, so two games stay alike however they are rolled back.
 *
 * Any failure ends the process. */
#ifndef COVEY_TESTS_STRESS_SOAK_HOST_H
#define COVEY_TESTS_STRESS_SOAK_HOST_H

#include <covey/covey.h>

#include <stdatomic.h>

typedef struct game {
    covey_world *world;
    atomic_size_t bytes; /* that the world holds */
    uint64_t events[COVEY_EVENT_RESTARTED + 1];
} game;

void game_open(game *self, const char *scenario, uint32_t threads);
void game_play(game *self, uint32_t ticks);
/* Plays on from a snapshot, and then goes back to it. */
void game_digress(game *self, uint32_t ticks);
void game_close(game *self);

#endif
