/* Behaviours for scenarios: how a host or a plugin offers them, and what they are told.
 *
 * An offer is a behaviour with what a scenario needs to know of it. A host lists its offers in
 * covey_options, and a plugin returns its own from covey_plugin_v1. Each entry of the scenario's
 * `actors` then casts one in a role:
 *
 *     actors:
 *       node: {behaviour: gossip, count: 100000, params: {fanout: 3}}
 *
 * Each role is a kind of its own, called after the entry, so these are node/0 to node/99999. */
#ifndef COVEY_PLUGIN_H
#define COVEY_PLUGIN_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Parameters and metrics ---- */

#define COVEY_PARAMETER_FIXED 1u /* no event may change it */

/* One key of a role's `params`, and the member of the offer's own struct that receives it. The
 * member is a number, an id or an array of either; an array is written as a list. An id is written
 * as a name such as `flock`, `node` or `node/3`, and is always fixed. */
typedef struct covey_parameter {
    covey_field field;
    const char *fallback; /* the default, as YAML; NULL if the scenario must give a value */
    double low, high;     /* inclusive. If both are 0, whatever the member can hold */
    const char *help;
    /* Makes a whole number a choice among these words, and holds the index. It ends in NULL. */
    const char *const *words;
    uint32_t flags; /* 0, or COVEY_PARAMETER_FIXED */
} covey_parameter;

typedef enum covey_statistic {
    COVEY_STATISTIC_MEAN = 0,
    COVEY_STATISTIC_SUM = 1,
    COVEY_STATISTIC_MIN = 2,
    COVEY_STATISTIC_MAX = 3
} covey_statistic;

/* The metric ROLE.NAME: a statistic of one number in the states of a role's living actors, or 0 if
 * there are none. Every role also has ROLE.count, which is how many are alive. */
typedef struct covey_gauge {
    const char *name;
    const char *field; /* a name in the behaviour's state layout */
    covey_statistic statistic;
} covey_gauge;

/* ---- Roles ---- */

/* One entry of `actors` in one world, and what covey_settings gives in its callbacks. It belongs to
 * the world, and later versions may add to its end. */
typedef struct covey_role {
    const char *name;
    covey_id kind;          /* the group of all its living actors; see covey_actor_id */
    uint32_t count;         /* how many it starts with */
    const void *parameters; /* as they are at the start; see covey_parameters */
    const covey_id *groups; /* one for each of the offer's `groups` */
    void *notes;            /* the offer's `notes_size` bytes, zeros until `prepare` writes them */
    void *user;             /* the offer's */
    /* The boids' kind, the flock, the map's keeper, the flood and the path workers. Each is
     * COVEY_NOBODY in a world that lacks it. */
    covey_id boids, flock, keeper, flood, paths;
} covey_role;

/* In a callback of a role's actor, its parameters as the scenario's `set` events have left them. */
COVEY_API const void *covey_parameters(const covey_context *context);

/* The role of that name in the same world, or NULL. Callbacks may ask too. */
COVEY_API const covey_role *covey_role_called(const covey_role *role, const char *name);

/* For `initialise`: random bits that follow from the seed, the actor and `draw`. They are apart
 * from the actor's own streams. */
COVEY_API uint64_t covey_role_random(const covey_role *role, uint32_t number, uint64_t draw);

/* ---- Offers ---- */

/* Start from {.struct_size = sizeof(covey_offer), .behaviour = ...}; the rest may be left 0. An
 * offer, and all that it points to, must outlive the worlds that it is given to. Worlds on several
 * threads may share one. */
typedef struct covey_offer {
    size_t struct_size;
    const covey_behaviour *behaviour; /* its name is what a scenario's `behaviour` says */
    const char *help;

    const covey_parameter *parameters;
    size_t parameter_count;
    size_t parameters_size; /* of the struct that holds them */
    const covey_gauge *gauges;
    size_t gauge_count;
    /* Named groups for its actors to join, which scenarios can send to. It ends in NULL. */
    const char *const *groups;
    /* Set for each role as a whole, whatever their `target` says. */
    const covey_timer *timers;
    size_t timer_count;
    /* More of its actors are spawned in mid-run, so a scenario may name numbers beyond `count`. */
    bool multiplies;

    size_t notes_size;
    void *user;
    /* Called for each role in the scenario's order, when all have their kinds and none has actors.
     * It may fill in the role's notes, register more behaviours, set timers and send. It is called
     * again for a replay, so it must do the same each time. COVEY_ERROR_INPUT refuses the role's
     * parameters, and the message is given their place in the scenario. */
    covey_status (*prepare)(const covey_role *role, covey_runtime *runtime, covey_error *error);
    /* Fills in the state that actor `number` starts with, which is zeros before. */
    void (*initialise)(const covey_role *role, uint32_t number, void *state);
} covey_offer;

/* ---- Plugins ---- */

/* A plugin is a shared object that defines this function, for the command's --plugin to call. It
 * returns the plugin's offers, ending in NULL. The library itself never loads code. */
COVEY_API const covey_offer *const *covey_plugin_v1(void);

#define COVEY_PLUGIN_ENTRY "covey_plugin_v1"

/* Which build of a plugin a host has loaded. Given these in covey_options, a trace records them,
 * and a replay or a resume logs a warning if one has changed. */
typedef struct covey_plugin_info {
    const char *name; /* for messages, such as its path */
    uint64_t digest;
} covey_plugin_info;

/* The XXH3 hash of a plugin's file, in 64 bits. Take it when the plugin is loaded. */
COVEY_API covey_status covey_plugin_digest(const char *path, uint64_t *digest, covey_error *error);

#ifdef __cplusplus
}
#endif
#endif
