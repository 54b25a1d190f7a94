/* A scenario's `actors`: the behaviours that are on offer, and the roles that they are cast in.
 *
 * All of it lives in the scenario's store. */
#ifndef COVEY_SIM_PLUGIN_ROLES_H
#define COVEY_SIM_PLUGIN_ROLES_H

#include "sim/scenario/schema.h"

#define COVEY_MAX_ROLES 200
#define COVEY_MAX_ROLE_COUNT 1000000000
/* The metric that every role has, so no gauge may take its name. */
#define COVEY_COUNT_GAUGE "count"

/* An offer that has been found right, copied with zeros for what its author's header lacked. */
typedef struct covey_checked_offer {
    covey_offer offer;
    covey_behaviour behaviour;
    covey_section parameters; /* a key for each of the offer's, in order */
    size_t group_count;
} covey_checked_offer;

typedef struct covey_role_entry {
    const char *name;
    uint32_t count;         /* of its actors at the start */
    const covey_node *node; /* as it was written */
    const covey_checked_offer *checked_offer;
    void *written; /* its parameters as they were read: see sim/plugin/fields.h */
    size_t offset; /* of its parameters among the company's */
} covey_role_entry;

struct covey_role_table {
    covey_checked_offer *offers;
    size_t offer_count;
    covey_role_entry *entries;
    size_t entry_count;
    size_t parameters_size; /* of every role's parameters, end to end */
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
