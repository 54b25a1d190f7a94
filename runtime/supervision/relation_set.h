/* An ordered set of relations between ids: who monitors whom, who is linked, and when supervisors
 * made restarts.
 *
 * The order depends only on the contents, so a restored set is walked exactly as the original would
 * have been. */
#ifndef COVEY_RUNTIME_SUPERVISION_RELATION_SET_H
#define COVEY_RUNTIME_SUPERVISION_RELATION_SET_H

#include <covey/actor.h>

/* Hashes and snapshots include these numbers. A monitor or a link is stored twice, once for each of
 * its ends. */
typedef enum covey_relation_type {
    COVEY_WATCHED_BY = 0,
    COVEY_WATCHES = 1,
    COVEY_LINKED_TO = 2,
    COVEY_RESTARTED_AT = 3,  /* the owner made `count` restarts, and `other` is their tick */
    COVEY_RESTART_COUNT = 4, /* a kind's or service's total; a statistic, so not hashed */
    COVEY_RELATION_TYPES = 5
} covey_relation_type;

/* Relations are ordered by `owner`, `type` and `other`, which together are the key. */
typedef struct covey_actor_relation {
    covey_id owner;
    uint32_t type;
    covey_id other;
    uint64_t count;
} covey_actor_relation;

typedef struct covey_relation_node covey_relation_node;

/* Starts as zeros. */
typedef struct covey_relation_set {
    covey_relation_node *nodes;
    size_t used, capacity;
    uint32_t root, first_free; /* indexes of nodes, from 1; 0 for none */
} covey_relation_set;

/* The pointers that the functions below return are valid until a relation is next added. */

/* Adds a relation. If its key is already there, it adds to that relation's count. Returns NULL if
 * memory ran out. */
covey_actor_relation *covey_relation_set_add(covey_relation_set *relations,
                                             const covey_allocator *allocator,
                                             covey_actor_relation relation);
covey_actor_relation *covey_relation_set_find(const covey_relation_set *relations,
                                              covey_actor_relation relation);
/* Returns the first relation with the same owner and type whose `other` is at least the given one,
 * or NULL. */
covey_actor_relation *covey_relation_set_seek(const covey_relation_set *relations,
                                              covey_actor_relation relation);
/* Returns the next relation with the same owner and type, or NULL. */
const covey_actor_relation *covey_relation_set_after(const covey_relation_set *relations,
                                                     covey_actor_relation relation);

void covey_relation_set_remove(covey_relation_set *relations, covey_actor_relation relation);
/* Visits every relation in order. */
void covey_relation_set_walk(const covey_relation_set *relations,
                             void (*visit)(void *visitor, const covey_actor_relation *relation),
                             void *visitor);
void covey_relation_set_clear(covey_relation_set *relations, const covey_allocator *allocator);

#endif
