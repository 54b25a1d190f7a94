/* A world of boids for tests, with an actor of the test's own that can question the flock. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_BOID_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_BOID_FIXTURE_H

#include "actors/setup.h"
#include "tests/harness.h"

#define MOST_GROUPS 40
#define MOST_BOIDS 3000

typedef struct plan {
    double size[2];
    covey_edges edges;
    double dt;
    uint32_t poll_every, group_count, boid_count;
    covey_group_options groups[MOST_GROUPS];
    uint32_t company[MOST_GROUPS][MOST_GROUPS]; /* what each `flocks_with` points to */
    covey_boid boids[MOST_BOIDS];
    const covey_navigation_options *navigation;
} plan;

/* One group with the scenario's defaults, and no boids. */
void plain_plan(plan *world, double size, covey_edges edges);
void add_boid(plan *world, double x, double y, float vx, float vy);
/* Any edges, shape, groups and crowding, with every feature of the model in some. */
void random_plan(plan *world, uint64_t seed);

/* What the watcher has been told. */
typedef struct watcher {
    covey_answer answer;
    covey_summary summary;
    uint32_t replies;
} watcher;

typedef struct aviary {
    covey_runtime *runtime;
    covey_params *flocking;
    covey_id boids, flock, watcher;
} aviary;

/* It takes over the runtime. `kernel` may be NULL. */
void open_aviary(aviary *cage, const plan *world, covey_runtime *runtime, const char *kernel);
void close_aviary(aviary *cage);
void fly(const aviary *cage, uint32_t ticks);
const covey_boid *boid_of(const aviary *cage, uint32_t number);

/* Has the watcher send an "ask" or a "count" as the next tick begins, and runs that tick. */
const watcher *question(const aviary *cage, const covey_layout *type, const void *data);

/* The kernels that this processor can run, ending with NULL. */
void list_kernels(const char *names[4]);

#endif
