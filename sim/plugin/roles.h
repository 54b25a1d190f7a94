/* A scenario's `actors`: the behaviours that are on offer, and the roles that they are cast in.
 *
 * All of it lives in the scenario's store. */
#ifndef COVEY_SIM_PLUGIN_ROLES_H
#define COVEY_SIM_PLUGIN_ROLES_H

#include "sim/scenario/schema.h"

#define COVEY_MAX_ROLES 200
#define COVEY_MAX_ROLE_COUNT 1000000000

/* An offer that has been found right, copied with zeros for what its author's header lacked. */
typedef struct covey_checked_offer {
    covey_offer offer;
    covey_behaviour behaviour;
    covey_section parameters; /* a key for each of the offer's, in order */
    size_t group_count;
} covey_checked_offer;

typedef struct covey_role_entry {
    covey_role role; /* first, so that a role leads back to its casting */
    covey_role_table *roles;
    const covey_node *node; /* as it was written */
    const covey_checked_offer *checked_offer;
    void *written; /* its parameters as they were read: see sim/plugin/fields.h */
    size_t offset; /* of its parameters among the company's */
} covey_role_entry;

/* A metric of one role. */
typedef struct covey_role_metric {
    const char *name;
    const covey_role_entry *role_entry;
    const covey_field *field; /* NULL to count its actors */
    covey_statistic statistic;
} covey_role_metric;

struct covey_role_table {
    covey_checked_offer *offers;
    size_t offer_count;
    covey_role_entry *entries;
    size_t entry_count;
    covey_role_metric *metrics;
    size_t metric_count;

    /* Every role's parameters at the start, end to end. This and the rest wait for a world. */
    size_t parameters_size;
    unsigned char *parameters;
    covey_runtime *runtime;
    covey_id
        bulletin_owner; /* whose bulletin holds the parameters once an event has changed them */
};

/* ---- offers.c ---- */

/* A company with the options' offers and no roles. A wrong offer is COVEY_ERROR_ARGUMENT. */
covey_role_table *covey_role_table_new(covey_reader *reader, const covey_options *options);
/* A Markdown table of the parameters of each of the options' offers. */
covey_status covey_offers_document(covey_emitter *writer, const covey_options *options,
                                   covey_error *error);

/* ---- castings.c ---- */

/* The scenario's `actors`, kept in its company. The groups must have been read. */
extern const covey_key_type covey_roles_type;
extern const covey_section covey_role_section;

/* NULL if there is no role with the first `length` bytes of `name` for its name. */
covey_role_entry *covey_role_table_find(const covey_role_table *roles, const char *name,
                                        size_t length);

#endif
