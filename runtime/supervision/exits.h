/* Who ends in a round, and what becomes of them.
 *
 * Stops, failures and crashes reach the clerk as orders, by id. Once its other orders are done,
 * each is followed through links and supervisors, which adds more. Only then is anything changed,
 * so nobody ends twice in a round, and a failure that nothing contains leaves the states to be
 * seen. */
#ifndef COVEY_RUNTIME_SUPERVISION_EXITS_H
#define COVEY_RUNTIME_SUPERVISION_EXITS_H

#include "runtime/runtime.h"

/* In a callback, hands covey_fail to the clerk. False if nothing could contain it. */
bool covey_exits_take_failure(covey_context *context, const char *reason);

/* Notes an end that was ordered. The actor counts as alive again until its fate is settled. */
covey_status covey_exits_add_ordered(covey_runtime *runtime, covey_actor_exit ended);
/* Notes one that follows from something else, unless its subject is already ending. */
covey_status covey_exits_add(covey_runtime *runtime, covey_actor_exit ended);

static inline bool covey_is_ending(const covey_runtime *runtime, covey_id id)
{
    return covey_group_has(&runtime->supervision.ending, id);
}

/* Any failure is recorded in the clerk's context. */
void covey_exits_apply(covey_context *context);

#endif
