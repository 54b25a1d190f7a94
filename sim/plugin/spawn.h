/* A scenario's roles in a running world. roles.h has them as they were read. Everything that
 * changes, or depends on the world, is here. */
#ifndef COVEY_SIM_PLUGIN_SPAWN_H
#define COVEY_SIM_PLUGIN_SPAWN_H

#include "sim/plugin/roles.h"

typedef struct covey_live_roles covey_live_roles;

/* This is the `settings` of the role's behaviour. */
typedef struct covey_live_role {
    covey_role role; /* first, so that a plugin's pointer to it leads back here */
    const covey_role_entry *entry;
    const covey_live_roles *all;
} covey_live_role;

/* Starts as zeros. */
struct covey_live_roles {
    const covey_role_table *table;
    covey_live_role *list; /* one for each of the table's entries */
    covey_runtime *runtime;
    unsigned char *parameters; /* every role's initial parameters, end to end */
    covey_id bulletin_owner; /* its bulletin holds the parameters once an event has changed them */
};

/* Registers the roles after the world's own actors, and spawns their actors. It reaches the world
 * only through the public API, and what it keeps lies in `arena`. */
covey_status covey_spawn_roles(covey_live_roles *roles, const covey_scenario *scenario,
                               const covey_world *world, covey_read_arena *arena,
                               covey_error *error);

/* Gives `supervisor` to each role that has none after `prepare`. Any error is in the runtime. */
covey_status covey_supervise_roles(const covey_live_roles *roles, covey_id supervisor);

/* Returns NULL if there is no role of that name. */
const covey_role *covey_live_roles_find(const covey_live_roles *roles, const char *name);

#endif
