/* What a runtime keeps for supervision.
 *
 *   supervisors.c  the declared tree
 *   watching.c     monitors and links
 *   fates.c        works out, when a round is over, who ends in it and who is restarted
 *   restart.c      makes an actor, a service or a pool clean
 *   chronicle.c    puts a failure into words
 *
 * To the rest of the runtime a supervisor is a service with no handlers, which gives it an id and a
 * name. Only `ties` changes as a run goes on, and it is empty until something is watched or
 * restarted. */
#ifndef COVEY_RUNTIME_SUPERVISION_STATE_H
#define COVEY_RUNTIME_SUPERVISION_STATE_H

#include <covey/supervision.h>

#include "runtime/store/group.h"
#include "runtime/supervision/relation_set.h"

/* A declared child. */
typedef struct covey_child_entry {
    covey_child child; /* it owns the state */
    covey_id supervisor;
    size_t later_by; /* than the fallback that it replaces, in `wards`; or 0 */
} covey_child_entry;

/* A declared supervisor. */
typedef struct covey_restart_policy {
    covey_strategy strategy;
    uint32_t max_restarts, period; /* the period is 0 for a kind that is no supervisor */
    /* In settlement number `swept_in`, all its wards from `swept_from` on are being restarted. */
    uint64_t swept_in;
    const covey_child_entry *swept_from;
} covey_restart_policy;

#define COVEY_NO_EXIT SIZE_MAX

/* An end that comes in this round. */
typedef struct covey_actor_exit {
    covey_id who, by;
    covey_cause cause;
    const char *reason; /* never NULL */
    size_t because;     /* the fate that led to it, or COVEY_NO_EXIT */
    bool restarts;
} covey_actor_exit;

/* Starts as zeros. */
typedef struct covey_supervision {
    covey_child_entry *children; /* in order of declaring */
    size_t child_count, child_capacity;
    covey_relation_set child_indexes; /* for each child's id, its place in `wards` as the count */
    covey_restart_policy policies[COVEY_MAX_BEHAVIOURS + 1]; /* by kind */

    covey_relation_set relations;

    covey_actor_exit *exits;
    size_t exit_count, exit_capacity;
    covey_group ending; /* those who have a fate */
    uint64_t settlements;
} covey_supervision;

/* Adds supervision's message types to a new runtime. False if there is no memory. */
bool covey_supervision_init(covey_runtime *runtime);
/* Forgets all but the declarations. */
void covey_supervision_reset(covey_runtime *runtime);
void covey_supervision_clear(covey_runtime *runtime);

/* The declaration that covers an id, or NULL. Callbacks may ask too. */
const covey_child_entry *covey_child_entry_of(const covey_runtime *runtime, covey_id id);

/* Whether it is a living actor or a service. */
bool covey_is_present(const covey_runtime *runtime, covey_id id);

#endif
