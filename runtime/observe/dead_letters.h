/* Mail that no handler takes. Shards note it, and the runtime gathers their notes after each tick.
 */
#ifndef COVEY_RUNTIME_OBSERVE_DEAD_LETTERS_H
#define COVEY_RUNTIME_OBSERVE_DEAD_LETTERS_H

#include "runtime/runtime.h"

/* Counts a message that the host received, or that the runtime took for an actor. */
void covey_count_taken(covey_context *context, const covey_message *message);

/* Counts what is in an envelope as dropped. */
void covey_count_dropped(covey_context *context, const covey_message *envelope, covey_drop why);

/* Tells the host's log of each new sort of dead letter. False if there is no memory. */
bool covey_dead_letters_gather(covey_runtime *runtime);

#endif
