/* Supervision's part of the runtime. The folder has these parts:
 *
 *   supervisor.c    declares the tree of supervisors and children, and restarts a child
 *   monitors.c      makes and breaks monitors and links, and sends their notices
 *   exits.c         decides, after a round, who exits and who is restarted
 *   relation_set.c  stores monitors, links and restart counts
 *
 * To the rest of the runtime a supervisor is a service with no handlers, which gives it an id and a
 * name. Only `relations` carries state from one round to the next, and it is empty until something
 * is monitored, linked or restarted. */
#ifndef COVEY_RUNTIME_SUPERVISION_STATE_H
#define COVEY_RUNTIME_SUPERVISION_STATE_H

#include <covey/supervision.h>

#include "runtime/store/group.h"
#include "runtime/supervision/relation_set.h"

/* A declared child. */
typedef struct covey_child_entry {
    covey_child child; /* the entry owns its copy of `child.state` */
    covey_id supervisor;
    size_t later_by; /* its distance in `children` from the fallback that it replaces, or 0 */
} covey_child_entry;

/* A declared supervisor. */
typedef struct covey_restart_policy {
    covey_strategy strategy;
    uint32_t max_restarts, period; /* `period` is in ticks; 0 if the kind is not a supervisor */
    /* While `shutdown_pass` is the current pass, all of this supervisor's children from
     * `shutdown_from` on are being restarted. */
    uint64_t shutdown_pass;
    const covey_child_entry *shutdown_from;
} covey_restart_policy;

#define COVEY_NO_EXIT SIZE_MAX

/* An actor or service that ends in this round, because it stopped, failed, was crashed or was shut
 * down. */
typedef struct covey_actor_exit {
    covey_id who, by;
    covey_cause cause;
    const char *reason; /* never NULL */
    size_t because;     /* the index of the exit that led to this one, or COVEY_NO_EXIT */
    bool restarts;
} covey_actor_exit;

/* Starts as zeros. */
typedef struct covey_supervision {
    covey_child_entry *children; /* in the order of their declaration */
    size_t child_count, child_capacity;
    covey_relation_set child_indexes; /* maps a child's id to its index, which is in `count` */
    covey_restart_policy policies[COVEY_MAX_BEHAVIOURS + 1]; /* by kind */

    covey_relation_set relations;

    covey_actor_exit *exits;
    size_t exit_count, exit_capacity;
    covey_group ending; /* the ids that are in `exits` */
    uint64_t pass;      /* counts the calls of covey_exits_apply */
} covey_supervision;

/* Registers supervision's message types in a new runtime. Returns false if memory ran out. */
bool covey_supervision_init(covey_runtime *runtime);
/* Forgets everything except the declared supervisors and children. */
void covey_supervision_reset(covey_runtime *runtime);
void covey_supervision_clear(covey_runtime *runtime);

/* Resets a supervised actor, service, pool or supervisor, and tells it that it has started. It can
 * fail only if memory runs out. */
covey_status covey_restart_now(covey_runtime *runtime, const covey_actor_exit *ended);

/* Returns the declaration for an id, or else the one for its kind, or NULL. It is safe to call from
 * a callback. */
const covey_child_entry *covey_child_entry_of(const covey_runtime *runtime, covey_id id);

/* Returns whether the id is that of a living actor or a service. */
bool covey_is_present(const covey_runtime *runtime, covey_id id);

#endif
