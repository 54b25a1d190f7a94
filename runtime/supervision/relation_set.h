/* An ordered set of small facts about ids: who watches whom, and when supervisors restarted.
 *
 * It is a treap. Its order follows from its contents alone, so a restored one is walked just as the
 * original would have been. */
#ifndef COVEY_RUNTIME_SUPERVISION_RELATION_SET_H
#define COVEY_RUNTIME_SUPERVISION_RELATION_SET_H

#include <covey/actor.h>

/* Hashes and snapshots hold these numbers. The first three are stored from both ends. */
typedef enum covey_relation_type {
    COVEY_WATCHED_BY = 0,
    COVEY_WATCHES = 1,
    COVEY_LINKED_TO = 2,
    COVEY_RESTARTED_AT = 3,  /* the owner made `count` restarts, and `other` is their tick */
    COVEY_RESTART_COUNT = 4, /* of a kind or a service; like the other counters, it is not hashed */
    COVEY_RELATION_TYPES = 5
} covey_relation_type;

/* They are ordered by all but `count`. */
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
    uint32_t root, first_free; /* places, counted from 1 */
    uint64_t count;
} covey_relation_set;

/* What these return is valid until a tie is next added. */

/* Adds a tie, or else its count to the one that is there. NULL if there is no memory. */
covey_actor_relation *covey_relation_set_add(covey_relation_set *relations,
                                             const covey_allocator *allocator,
                                             covey_actor_relation relation);
const covey_actor_relation *covey_relation_set_find(const covey_relation_set *relations,
                                                    covey_actor_relation relation);
/* The first of one owner and sort whose `other` is at least that of `tie`, or NULL. */
const covey_actor_relation *covey_relation_set_seek(const covey_relation_set *relations,
                                                    covey_actor_relation relation);
/* The next of the same owner and sort, or NULL. */
const covey_actor_relation *covey_relation_set_after(const covey_relation_set *relations,
                                                     covey_actor_relation relation);

void covey_relation_set_remove(covey_relation_set *relations, covey_actor_relation relation);
/* Visits them all in order. */
void covey_relation_set_walk(const covey_relation_set *relations,
                             void (*visit)(void *visitor, const covey_actor_relation *relation),
                             void *visitor);
void covey_relation_set_clear(covey_relation_set *relations, const covey_allocator *allocator);

#endif
