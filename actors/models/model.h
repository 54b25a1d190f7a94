/* What the rest of covey needs to know about a model. */
#ifndef COVEY_ACTORS_MODELS_MODEL_H
#define COVEY_ACTORS_MODELS_MODEL_H

#include "actors/kernel/kernel.h"
#include "actors/models/agility.h"
#include "actors/options.h"

/* How far a group senses, in world units; 0 where it does not. */
typedef struct covey_senses {
    double radius; /* its neighbours; may be INFINITY */
    double close;  /* boids of any group, all round */
} covey_senses;

typedef enum covey_velocity_term {
    COVEY_MEAN_VELOCITY,
    COVEY_SUM_OF_VELOCITIES,
    COVEY_SUM_OF_HEADINGS
} covey_velocity_term;

typedef struct covey_model {
    const covey_option *options; /* its keys, in the order in which `covey check` prints them */
    size_t option_count;
    const char *top_speed; /* the name of the option that holds its top speed */
    covey_velocity_term velocity_term;
    covey_senses (*senses)(const covey_group_options *group);
    /* Fills in the steering, and those parts of the sight that are the model's own. */
    void (*derive)(const covey_group_options *group, const covey_space *space, double dt,
                   covey_perception *sight, covey_steering *steering);
    /* `interval` is the time from one steering to the next. */
    covey_agility (*agility)(const covey_group_options *group, double dt, double interval);
    bool keeps_speed; /* it chooses only a heading, so its boids are never at rest for long */
} covey_model;

#define COVEY_DECLARE_MODEL(name, NAME, extra) extern const covey_model covey_##name##_model;
COVEY_EACH_MODEL(COVEY_DECLARE_MODEL, )

/* Both tables are indexed by covey_model_number. The names end in NULL. */
extern const covey_model *const covey_models[COVEY_MODEL_COUNT];
extern const char *const covey_model_names[COVEY_MODEL_COUNT + 1];

static inline const covey_model *covey_model_of(const covey_group_options *group)
{
    return covey_models[group->model];
}

/* Returns the struct that the fields in the table of the group's model refer to. */
static inline const void *covey_own_options(const covey_group_options *group)
{
    return group->own[group->model];
}

/* The `seek` by which a boid's agility is judged. One that is only weakly drawn to its goal would
 * otherwise crawl wherever it went, so it brakes no harder than with a `seek` of 1. */
static inline double covey_seek_for_braking(double seek)
{
    return seek > 0 ? fmax(seek, 1) : 0;
}

/* For a model that adds `seek` times its route to a wish of length 1. Each steering then turns a
 * boid by this share of the angle to its target, or by more. */
static inline double covey_turn_share(double seek)
{
    return covey_seek_for_braking(seek) / (1 + covey_seek_for_braking(seek));
}

/* The square of a length in quanta, as distances are compared with it. */
static inline float covey_squared_quanta(const covey_space *space, double length)
{
    float quanta = (float)(length / space->quantum);
    return quanta * quanta;
}

#endif
