/* The changes that happen between rounds, whether an actor ordered them or the host did.
 *
 * Each leaves the reason for a failure in the runtime's error. */
#ifndef COVEY_RUNTIME_MUTATE_H
#define COVEY_RUNTIME_MUTATE_H

#include "runtime/runtime.h"

/* Whether a calendar's entry is still wanted. A timer is not once it has been cancelled or
 * replaced, or its actor has stopped. */
bool covey_calendar_entry_is_live(const covey_runtime *runtime, const covey_calendar_entry *entry);

/* Takes cancelled and replaced timers out of the calendar, if they have come to fill half of it. */
void covey_drop_stale_timers(covey_runtime *runtime);

/* Files a copy of a message for a later moment. */
covey_status covey_schedule_message(covey_runtime *runtime, covey_moment moment,
                                    const covey_message *message);
/* Sets a timer that first falls due at `moment`. */
covey_status covey_schedule_timer(covey_runtime *runtime, covey_moment moment, covey_id target,
                                  const covey_layout *type, uint32_t every);

/* Adds actors without telling anyone. */
covey_status covey_add_actors(covey_runtime *runtime, covey_id kind, const void *states,
                              size_t count, covey_id *first);
/* Tidies up after an actor that has stopped. */
void covey_remove_actor(covey_runtime *runtime, covey_id actor);

#endif
