/* A runtime with boids and their flock, built from a plain description of a world. It also has an
 * observer, an actor of the tests' own that can question the flock. */
#ifndef COVEY_TESTS_ACTORS_SUPPORT_BOID_FIXTURE_H
#define COVEY_TESTS_ACTORS_SUPPORT_BOID_FIXTURE_H

#include "actors/setup.h"
#include "tests/harness.h"

#define MOST_GROUPS 40
#define MOST_BOIDS 3000

typedef struct world_spec {
    double size[2];
    covey_edges edges;
    double dt;
    uint32_t poll_every, group_count, boid_count;
    covey_group_options groups[MOST_GROUPS];
    uint32_t flock_mates[MOST_GROUPS][MOST_GROUPS]; /* what each `flocks_with` points to */
    covey_boid boids[MOST_BOIDS];
    const covey_navigation_options *navigation;
} world_spec;

/* Describes a square world that has one group with the scenario's defaults, and no boids. */
void default_spec(world_spec *world, double size, covey_edges edges);
void add_boid(world_spec *world, double x, double y, float vx, float vy);
/* Describes a world with random edges, shape, groups and density. Each feature of the model appears
 * in some of them. */
void random_spec(world_spec *world, uint64_t seed);

/* The observer's state: the latest replies of the flock, and how many there have been. */
typedef struct observer {
    covey_answer answer;
    covey_summary summary;
    uint32_t replies;
} observer;

typedef struct boid_fixture {
    covey_runtime *runtime;
    covey_params *flocking;
    covey_id boids, flock, observer;
} boid_fixture;

/* The fixture takes ownership of the runtime. `kernel` may be NULL. */
void boid_fixture_init(boid_fixture *fixture, const world_spec *world, covey_runtime *runtime,
                       const char *kernel);
void boid_fixture_clear(boid_fixture *fixture);
void run_ticks(const boid_fixture *fixture, uint32_t ticks);
const covey_boid *boid_of(const boid_fixture *fixture, uint32_t number);

/* Makes the observer send an "ask" or a "count" as the next tick begins, and runs that tick. */
const observer *ask_flock(const boid_fixture *fixture, const covey_layout *type, const void *data);

/* Lists the kernels that this processor can run. The list ends with NULL. */
void list_kernels(const char *names[4]);

/* A model's own options are private to its file, so these reach one by its name. */
double *own_option(covey_group_options *group, const char *name);
double option_of(const covey_group_options *group, const char *name);

#endif
