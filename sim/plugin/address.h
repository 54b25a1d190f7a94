/* How a scenario names actors: `node`, `node/3`, `node/0-49999`, `flock`, or a group. */
#ifndef COVEY_SIM_PLUGIN_ADDRESS_H
#define COVEY_SIM_PLUGIN_ADDRESS_H

#include "sim/scenario/schema.h"

/* Each is a bit, so that a key can say which it takes. */
typedef enum covey_address_form {
    COVEY_WHOLE_KIND = 1,
    COVEY_ONE_SERVICE = 2,
    COVEY_ONE_ACTOR = 4,
    COVEY_ACTOR_RANGE = 8,
    COVEY_BOID_GROUP = 16,
    COVEY_NAMED_GROUP = 32, /* one that an offer declares */
    COVEY_THE_HOST = 64,
    COVEY_INTERNAL_ACTORS =
        128, /* no form, but leave to name those that take no mail from a scenario */
    COVEY_ONE_ID =
        COVEY_WHOLE_KIND | COVEY_ONE_SERVICE | COVEY_ONE_ACTOR | COVEY_NAMED_GROUP | COVEY_THE_HOST
} covey_address_form;

typedef struct covey_address {
    const char *text;
    covey_address_form form;
    /* At most one of these two is set. A named group has the first role that declares it. */
    const struct covey_role_entry *role_entry;
    const struct covey_built_in *built_in;
    uint32_t first, last; /* the numbers, inclusive */
    uint32_t group;       /* among the scenario's groups, or among the offer's */
} covey_address;

/* Reads the binding's key as a name in one of `forms`. The groups and the roles must be known. */
bool covey_address_read(covey_reader *reader, covey_binding binding, const covey_node *node,
                        uint32_t forms, covey_address *address);

/* Whether a role may not have this name, since one of the world's own actors does. */
bool covey_is_built_in_name(const char *name);

bool covey_address_has_boids(const covey_address *address);

/* The kind that the actors are of, or the service, the named group or the host. */
covey_id covey_address_kind(const covey_address *address, const covey_world *world);
/* The same, or for one actor its own id. */
covey_id covey_address_id(const covey_address *address, const covey_world *world);

#endif
