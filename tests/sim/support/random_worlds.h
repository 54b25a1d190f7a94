/* Random worlds that mix every model and feature, as plain numbers and as a scenario. */
#ifndef COVEY_TESTS_SIM_SUPPORT_RANDOM_WORLDS_H
#define COVEY_TESTS_SIM_SUPPORT_RANDOM_WORLDS_H

#include "tests/sim/support/world_fixture.h"

#define MOST_SPECIES 4
#define MOST_ANIMALS 1600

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

/* A radius of 0 stands for none, and INFINITY for `all`. */
typedef struct interest {
    double radius, weight;
    uint32_t cooldown;
} interest;

typedef struct species {
    enum model model;
    uint32_t count, think_every, nearest;
    double corner[3], span[3];
    bool flocks_with[MOST_SPECIES];
    double radius; /* for couzin, of attraction */
    double close;  /* of separation or repulsion */
    double field_of_view, speed;
    double cohesion, alignment, separation, max_force, min_speed;
    double noise, orientation_radius, turn_rate;
    bool overlap;
    double prefer[3], prefer_weight;
    double goal[3], seek; /* with a `seek` of 0 it has no goal */
    interest flee[MOST_SPECIES], chase[MOST_SPECIES], catches[MOST_SPECIES];
} species;

typedef struct menagerie {
    uint64_t seed;
    int axes;
    enum edges edges;
    double size[3], dt;
    uint32_t poll_every, species_count, population;
    species species[MOST_SPECIES];
} menagerie;

/* Any 18 seeds in a row have each model first, in each dimension, with each kind of edge. */
menagerie random_menagerie(uint64_t seed);

/* `kernel` may be NULL. */
covey_world *open_menagerie(const menagerie *plan, uint32_t threads, const char *kernel);

/* The state of a living boid, in either dimension. */
covey_boid3 animal_at(const covey_world *world, uint32_t number);
bool is_alive(const covey_world *world, uint32_t number);

#endif
