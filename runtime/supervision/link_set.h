/* An ordered set of small facts about ids: who watches whom, and when supervisors restarted.
 *
 * It is a treap. Its order follows from its contents alone, so a restored one is walked just as the
 * original would have been. */
#ifndef COVEY_RUNTIME_SUPERVISION_LINK_SET_H
#define COVEY_RUNTIME_SUPERVISION_LINK_SET_H

#include <covey/actor.h>

/* Hashes and snapshots hold these numbers. The first three are stored from both ends. */
typedef enum covey_tie_sort {
    COVEY_WATCHED_BY = 0,
    COVEY_WATCHES = 1,
    COVEY_LINKED_TO = 2,
    COVEY_RESTARTED_AT = 3,  /* the owner made `count` restarts, and `other` is their tick */
    COVEY_RESTART_COUNT = 4, /* of a kind or a service; like the other counters, it is not hashed */
    COVEY_TIE_SORTS = 5
} covey_tie_sort;

/* They are ordered by all but `count`. */
typedef struct covey_tie {
    covey_id owner;
    uint32_t sort;
    covey_id other;
    uint64_t count;
} covey_tie;

typedef struct covey_tie_node covey_tie_node;

/* Starts as zeros. */
typedef struct covey_ties {
    covey_tie_node *nodes;
    size_t used, capacity;
    uint32_t root, first_free; /* places, counted from 1 */
    uint64_t count;
} covey_ties;

/* What these return is valid until a tie is next added. */

/* Adds a tie, or else its count to the one that is there. NULL if there is no memory. */
covey_tie *covey_ties_add(covey_ties *ties, const covey_allocator *allocator, covey_tie tie);
const covey_tie *covey_ties_find(const covey_ties *ties, covey_tie tie);
/* The first of one owner and sort whose `other` is at least that of `tie`, or NULL. */
const covey_tie *covey_ties_seek(const covey_ties *ties, covey_tie tie);
/* The next of the same owner and sort, or NULL. */
const covey_tie *covey_ties_after(const covey_ties *ties, covey_tie tie);

void covey_ties_remove(covey_ties *ties, covey_tie tie);
/* Visits them all in order. */
void covey_ties_walk(const covey_ties *ties, void (*visit)(void *visitor, const covey_tie *tie),
                     void *visitor);
void covey_ties_clear(covey_ties *ties, const covey_allocator *allocator);

#endif
