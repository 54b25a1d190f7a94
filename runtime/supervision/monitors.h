/* Monitors and links, and the mail that the runtime takes on an actor's behalf. */
#ifndef COVEY_RUNTIME_SUPERVISION_MONITORS_H
#define COVEY_RUNTIME_SUPERVISION_MONITORS_H

#include "runtime/runtime.h"

/* For mail that no handler will take: acts on a crash or on the host's wish to monitor. False if it
 * is a dead letter after all. */
bool covey_supervision_takes(covey_context *context, const covey_message *message, bool is_alive);

/* The rest is for the clerk, and leaves the reason for a failure in the runtime's error. */

/* Makes or breaks a tie of the sort COVEY_WATCHES or COVEY_LINKED_TO. */
covey_status covey_monitors_update(covey_runtime *runtime, covey_actor_relation relation,
                                   bool wanted);

covey_down covey_down_of(const covey_actor_exit *ended);
/* Tells the monitors and the links of a fate, and drops the ties that end with it. */
void covey_monitors_notify(covey_runtime *runtime, const covey_actor_exit *ended);

/* Sends for the next round, after all else that `from` has sent in this one. */
void covey_notify(covey_runtime *runtime, covey_id from, covey_id to, const covey_layout *type,
                  const void *data);

static inline bool covey_traps_exits(const covey_runtime *runtime, covey_id id)
{
    return covey_handler_of(&runtime->kinds[covey_id_kind(id)], &covey_exit_type);
}

#endif
