/* An address is the way in which a scenario names actors: `node`, `node/3`, `node/0-49999`,
 * `flock`, or the name of a group. */
#ifndef COVEY_SIM_PLUGIN_ADDRESS_H
#define COVEY_SIM_PLUGIN_ADDRESS_H

#include "sim/scenario/schema.h"

/* Each form is a bit, so that a key can say which forms it takes. */
typedef enum covey_address_form {
    COVEY_WHOLE_KIND = 1,
    COVEY_ONE_SERVICE = 2,
    COVEY_ONE_ACTOR = 4,
    COVEY_ACTOR_RANGE = 8,
    COVEY_BOID_GROUP = 16,
    COVEY_NAMED_GROUP = 32, /* a group that an offer declares */
    COVEY_THE_HOST = 64,
    COVEY_INTERNAL_ACTORS = 128, /* not a form; allows actors that a scenario cannot send to */
    COVEY_ONE_ID =
        COVEY_WHOLE_KIND | COVEY_ONE_SERVICE | COVEY_ONE_ACTOR | COVEY_NAMED_GROUP | COVEY_THE_HOST
} covey_address_form;

typedef struct covey_address {
    const char *text;
    covey_address_form form;
    /* At most one of these two is set. For a named group, `role_entry` is the first role that
     * declares it. */
    const struct covey_role_entry *role_entry;
    const struct covey_built_in *built_in;
    uint32_t first, last; /* the range of actor numbers, inclusive */
    uint32_t group;       /* an index into the scenario's groups, or into the offer's */
} covey_address;

/* Reads an address in one of `forms`. The groups and the roles must have been read. */
bool covey_address_read(covey_reader *reader, covey_binding binding, const covey_node *node,
                        uint32_t forms, covey_address *address);

/* Returns whether one of the world's own actors has this name, so that no role may have it. */
bool covey_is_built_in_name(const char *name);

bool covey_address_has_boids(const covey_address *address);

/* Returns the id of the actors' kind, or that of the service, the named group or the host. */
covey_id covey_address_kind(const covey_address *address, const covey_world *world);
/* Like covey_address_kind, but returns the actor's own id if the address names a single actor. */
covey_id covey_address_id(const covey_address *address, const covey_world *world);

#endif
