/* Decides who exits in a round, and what becomes of them.
 *
 * Stops, failures and crashes are deferred to the end of the round, where they arrive in order of
 * id. After the other deferred calls, each exit is followed through links and supervisors, which
 * may add more exits. Nothing is changed until they are all known. So nobody exits twice in one
 * round, and a failure that no supervisor, monitor or link contains leaves the states as they were,
 * for the host to inspect. */
#ifndef COVEY_RUNTIME_SUPERVISION_EXITS_H
#define COVEY_RUNTIME_SUPERVISION_EXITS_H

#include "runtime/runtime.h"

/* Defers a callback's covey_fail to the end of the round. Returns false if nothing could contain
 * the failure, which must then end the step. */
bool covey_exits_take_failure(covey_context *context, const char *reason);

/* Adds an exit that a callback deferred. The actor is marked alive again until the exit is
 * applied. */
covey_status covey_exits_add_deferred(covey_runtime *runtime, covey_actor_exit ended);
/* Adds an exit that follows from something else, unless that actor is already exiting or gone. */
covey_status covey_exits_add(covey_runtime *runtime, covey_actor_exit ended);

static inline bool covey_is_ending(const covey_runtime *runtime, covey_id id)
{
    return covey_group_has(&runtime->supervision.ending, id);
}

/* Decides and carries out all of the round's exits. Any failure is recorded in `context`. */
void covey_exits_apply(covey_context *context);

#endif
