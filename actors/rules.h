/* The settings that the boids and the flock share, worked out once from the options. */
#ifndef COVEY_ACTORS_RULES_H
#define COVEY_ACTORS_RULES_H

#include "actors/flocking.h"
#include "actors/kernel/kernel.h"

/* What a boid is to a search: one of these, or both. */
enum {
    COVEY_IS_SEEN = 1,
    COVEY_ASKS = 2,
    COVEY_EVERY_ROLE = 3
};

typedef struct covey_group_rules {
    uint32_t think_every;
    double max_speed;
    bool sees_all; /* `radius: all` */
    bool flocks_with[COVEY_MAX_GROUPS];
} covey_group_rules;

/* Groups that reach about equally far are answered together, and the others apart, so that a few
 * far-sighted boids do not widen everyone's cells. */
typedef struct covey_search_rules {
    double reach; /* the furthest that any of its groups looks, in quanta */
    uint32_t group_count;
    bool choosy;                          /* as in a scene */
    uint8_t roles[COVEY_MAX_GROUPS];      /* those that each group's boids can have in it */
    uint32_t audiences[COVEY_MAX_GROUPS]; /* for each group, the bits of those that flock with it */
} covey_search_rules;

struct covey_flocking {
    covey_runtime *runtime;
    covey_allocator allocator;
    covey_id boids, flock;
    const covey_kernel *kernel;

    covey_space space;
    double dt;
    float fastest; /* a little above every max_speed */
    bool all_think_always, any_sees_all;
    uint32_t group_count, search_count;
    /* The tables by group are full size, so that no byte indexes beyond one. */
    covey_group_rules groups[COVEY_MAX_GROUPS];
    covey_steering steering[COVEY_MAX_GROUPS];
    covey_sight sights[COVEY_MAX_GROUPS];
    covey_search_rules searches[COVEY_MAX_GROUPS];
};

/* Fills in everything from `space` down. `rules` starts as zeros. */
void covey_rules_derive(covey_flocking *rules, const covey_flocking_options *options);

#endif
