/* Counts the mail that no handler takes. Each shard keeps its own counts, and the runtime merges
 * them after each tick. */
#ifndef COVEY_RUNTIME_OBSERVE_DEAD_LETTERS_H
#define COVEY_RUNTIME_OBSERVE_DEAD_LETTERS_H

#include "runtime/runtime.h"

/* Counts a message that the host received, or that the runtime acted on in an actor's place. It is
 * not a dead letter. */
void covey_count_taken(covey_context *context, const covey_message *message);

/* Counts an envelope's messages as dropped. */
void covey_count_dropped(covey_context *context, const covey_message *envelope, covey_drop why);

/* Merges the shards' counts, and logs the first dead letter of each new class. Returns false if
 * memory ran out. */
bool covey_dead_letters_gather(covey_runtime *runtime);

#endif
