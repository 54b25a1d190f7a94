/* Monitors and links, and the messages that the runtime handles on an actor's behalf. */
#ifndef COVEY_RUNTIME_SUPERVISION_MONITORS_H
#define COVEY_RUNTIME_SUPERVISION_MONITORS_H

#include "runtime/runtime.h"

/* Acts on a crash message, or on the host's request to monitor or demonitor. Call it for mail that
 * no handler will take. Returns false if the message is a dead letter after all. */
bool covey_supervision_handle_message(covey_context *context, const covey_message *message,
                                      bool is_alive);

/* ---- For use between rounds. The reason for any failure is left in the runtime's error. ---- */

/* Adds or removes a relation of type COVEY_WATCHES or COVEY_LINKED_TO, at both of its ends. */
covey_status covey_monitors_update(covey_runtime *runtime, covey_actor_relation relation,
                                   bool wanted);

/* Returns the message that describes an exit. */
covey_down covey_down_of(const covey_actor_exit *ended);
/* Sends notice of an exit to the actor's monitors and links, and removes the relations that end
 * with it. */
void covey_monitors_notify(covey_runtime *runtime, const covey_actor_exit *ended);

/* Sends a message for the next round. It arrives after everything else that `from` has sent in this
 * round. */
void covey_notify(covey_runtime *runtime, covey_id from, covey_id to, const covey_layout *type,
                  const void *data);

static inline bool covey_traps_exits(const covey_runtime *runtime, covey_id id)
{
    return covey_handler_of(&runtime->kinds[covey_id_kind(id)], &covey_exit_type);
}

#endif
