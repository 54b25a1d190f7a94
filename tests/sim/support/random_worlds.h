/* Random worlds that mix every model and feature. Each is described in plain numbers, which the
 * reference reads, and is written out as a scenario, which covey reads. */
#ifndef COVEY_TESTS_SIM_SUPPORT_RANDOM_WORLDS_H
#define COVEY_TESTS_SIM_SUPPORT_RANDOM_WORLDS_H

#include "tests/sim/support/world_fixture.h"

#define MOST_GROUPS 4
#define MOST_BOIDS 1600

enum model {
    BOIDS,
    VICSEK,
    COUZIN
};
enum edges {
    WRAP,
    BOUNCE,
    OPEN
};

/* How a group flees, chases or catches another. A radius of 0 means not at all, and INFINITY means
 * `all`. */
typedef struct interest {
    double radius, weight;
    uint32_t cooldown;
} interest;

typedef struct group_spec {
    enum model model;
    uint32_t count, think_every, nearest;
    double corner[3], span[3];
    bool flocks_with[MOST_GROUPS];
    double radius; /* for couzin, the radius of attraction */
    double close;  /* the radius of separation or of repulsion */
    double field_of_view, speed;
    double cohesion, alignment, separation, max_force, min_speed;
    double noise, orientation_radius, turn_rate;
    bool overlap;
    double prefer[3], prefer_weight;
    double goal[3], seek; /* with a `seek` of 0 it has no goal */
    interest flee[MOST_GROUPS], chase[MOST_GROUPS], catches[MOST_GROUPS];
} group_spec;

typedef struct random_world {
    uint64_t seed;
    int axes;
    enum edges edges;
    double size[3], dt;
    uint32_t poll_every, group_count, population;
    group_spec groups[MOST_GROUPS];
} random_world;

/* Among any 18 consecutive seeds, the first group has each model, in 2-D and 3-D, with each kind of
 * edge. */
random_world draw_random_world(uint64_t seed);

/* `kernel` may be NULL. */
covey_world *open_random_world(const random_world *plan, uint32_t threads, const char *kernel);

/* Returns the state of a living boid, in a 2-D or a 3-D world. */
covey_boid3 boid3_at(const covey_world *world, uint32_t number);
bool is_alive(const covey_world *world, uint32_t number);

#endif
