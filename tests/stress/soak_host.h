/* The host of soak.yaml, which records its world and changes it at every tick. What it does depends
 * only on the world's state, so two hosts stay alike however they are rolled back.
 *
 * Any failure ends the process. */
#ifndef COVEY_TESTS_STRESS_SOAK_HOST_H
#define COVEY_TESTS_STRESS_SOAK_HOST_H

#include <covey/covey.h>

#include <stdatomic.h>

typedef struct soak_host {
    covey_world *world;
    atomic_size_t bytes; /* the memory that the world holds */
    uint64_t events[COVEY_EVENT_RESTARTED + 1];
} soak_host;

void soak_host_init(soak_host *self, const char *scenario, uint32_t threads);
void soak_host_run(soak_host *self, uint32_t ticks);
/* Takes a snapshot, runs that many ticks, and then restores the snapshot. */
void soak_host_run_and_roll_back(soak_host *self, uint32_t ticks);
void soak_host_clear(soak_host *self);

#endif
