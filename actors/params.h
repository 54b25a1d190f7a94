/* The settings that the boids and the flock share, worked out once from the options. */
#ifndef COVEY_ACTORS_PARAMS_H
#define COVEY_ACTORS_PARAMS_H

#include "actors/boid/counters.h"
#include "actors/flood/flood.h"
#include "actors/models/model.h"
#include "actors/setup.h"

/* What a boid is to a search: one of these, or both. */
enum {
    COVEY_IS_SEEN = 1,
    COVEY_ASKS = 2,
    COVEY_SEEN_AND_ASKS = 3
};

/* One of a group's quarries. */
typedef struct covey_target_params {
    float within[COVEY_RELATION_COUNT];  /* each radius in quanta, squared */
    float pull[COVEY_CATCH];             /* the weights, with fleeing's negated */
    uint8_t slots[COVEY_RELATION_COUNT]; /* the finding that each relation goes by; 0 for none */
} covey_target_params;

typedef struct covey_group_params {
    const covey_model *model;
    covey_senses senses; /* with no radius if it sees all */
    uint32_t think_every;
    float top_speed;
    covey_agility agility;
    float braking_distance; /* at its top speed */

    bool sees_all; /* `radius: all` without `nearest`, which needs no search */
    bool flocks_with[COVEY_MAX_GROUPS];
    /* Hashes that tell when its goals have changed, and when their cells or the way to them have.
     */
    uint64_t goals_key, destination;
    uint32_t target_count;
    covey_target_params target_params[COVEY_MAX_TARGET_GROUPS];
} covey_group_params;

/* What all the askers of one search have in common. */
typedef struct covey_search_kind {
    bool finds_target; /* it finds one group's nearest boid, and not a model's sums */
    uint32_t subject;  /* that group, or that model */
    uint32_t nearest;
    bool is_occluded; /* walls block its sight */
} covey_search_kind;

/* Groups that reach about equally far are answered together, and the others apart, so that a few
 * far-sighted boids do not widen everyone's cells. */
typedef struct covey_search_params {
    double reach; /* the furthest that any of its groups looks, in quanta */
    covey_search_kind kind;
    uint32_t group_count;
    bool by_heading;                      /* it sums headings, and not velocities */
    bool filters_neighbours;              /* as in a scene */
    uint8_t roles[COVEY_MAX_GROUPS];      /* those that each group's boids can have in it */
    uint8_t slots[COVEY_MAX_GROUPS];      /* which of each group's findings it makes */
    uint32_t audiences[COVEY_MAX_GROUPS]; /* for each group, the bits of those that flock with it */
} covey_search_params;

/* The actors, and whatever else never changes. The ids of those that a world lacks are 0. */
typedef struct covey_setup {
    covey_runtime *runtime;
    covey_allocator allocator;
    const covey_kernel *kernel;
    covey_id boids, flock;
    covey_id tally, keeper, flood, paths, navigators, couriers;
    covey_navigation_options navigation; /* the first rules hold a reference to its map */
    covey_flood_settings flood_settings;
    covey_counters counting;
} covey_setup;

/* A set of rules never changes either. The first is every actor's settings, and any later one is
 * the boids' bulletin. */
struct covey_params {
    covey_setup setup;
    const covey_params *first;
    covey_flocking_options options; /* it owns the groups and their lists */

    covey_space space;
    double dt;
    float fastest; /* a little above every top speed */
    bool all_think_always, any_sees_all, any_goal;
    bool has_opaque_walls;
    bool any_prefers, any_noise, any_keeps_speed, any_catches, has_model[COVEY_MODEL_COUNT];
    bool is_plain; /* it is 2-D, all of `boids`, and has no quarries: a covey_answer says it all */
    uint32_t group_count, search_count;
    uint32_t slot_count; /* the most findings that any ask needs */
    covey_search_params *searches;
    /* The tables by group are full size, so that no byte indexes beyond one. */
    covey_group_params groups[COVEY_MAX_GROUPS];
    covey_steering steering[COVEY_MAX_GROUPS];
    covey_perception perceptions[COVEY_MAX_GROUPS];
    covey_bias biases[COVEY_MAX_GROUPS];
};

/* With all but `cast` and `first` filled in. NULL if there is no memory. */
covey_params *covey_params_new(const covey_allocator *allocator,
                               const covey_flocking_options *options);
/* Makes a later version for covey_params_blob_type. It takes `dt`, `poll_every` and the groups from
 * `options`, and the rest from `initial`. Returns NULL if memory runs out. */
covey_params *covey_params_new_version(const covey_params *initial,
                                       const covey_flocking_options *options);
void covey_params_destroy(covey_params *params, const covey_allocator *allocator);

/* The type of the boids' bulletin, whose settings are the first rules. */
extern const covey_blob_type covey_params_blob_type;

static inline const covey_params *covey_params_in(const covey_params *first,
                                                  const covey_blobs *blobs, covey_blob bulletin)
{
    const covey_params *changed = covey_blob_object(blobs, bulletin, &covey_params_blob_type);
    return changed ? changed : first;
}

/* The rules that now hold. */
static inline const covey_params *covey_params_of(const covey_context *context)
{
    const covey_params *first = covey_settings(context);
    return covey_params_in(first, covey_blobs_of(context),
                           covey_bulletin(context, first->setup.boids));
}

/* A group that does not exist, which the flock will refuse, gets the first one's options. */
static inline const covey_group_options *covey_group_of(const covey_params *params, uint32_t group)
{
    return &params->options.groups[group < params->group_count ? group : 0];
}

/* Positions are multiples of the resolution and goals need not be, so no boid can come nearer. */
static inline double covey_arrival_radius(const covey_params *params,
                                          const covey_group_options *group)
{
    const bool is_tiny = group->goal_radius < params->space.quantum &&
                         !(params->options.format1 & COVEY_FORMAT1_NO_BRAKING);
    return is_tiny ? params->space.quantum : group->goal_radius;
}

#endif
