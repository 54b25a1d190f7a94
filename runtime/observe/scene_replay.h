#ifndef COVEY_RUNTIME_OBSERVE_SCENE_REPLAY_H
#define COVEY_RUNTIME_OBSERVE_SCENE_REPLAY_H

#include "runtime/runtime.h"

/* The bytes of a scene, in the machine's own order. A number is 64 bits.
 *
 *   the actor and the moment
 *   1 and its memory, or 0 for a service that goes on from the last scene
 *        an actor's is its state, any annex and a counter for each stream
 *        a service's is each client and its record, ended by a 0
 *   each kind whose bulletin has changed, and the blob, ended by a 0
 *   each message's sender, the name of its type and its record, ended by a 0
 *   the account of what it did, as lines of text
 *
 * A record is its struct followed by its blobs. A blob is the name of its type, which is empty for
 * none, and what that type saves. Names and saved bytes follow their sizes. */

/* Starts as zeros but for the runtime. */
typedef struct covey_script {
    covey_runtime *runtime;
    char *bytes;
    size_t size, capacity;
    bool has_failed; /* for want of memory */
} covey_script;

void covey_script_put(covey_script *script, const void *bytes, size_t size);
void covey_script_number(covey_script *script, uint64_t number);
void covey_script_name(covey_script *script, const char *name);
void covey_script_blob(covey_script *script, covey_blob blob);
/* NULL stands for zeros. */
void covey_script_record(covey_script *script, const covey_layout *layout, const void *record);
void covey_script_print(covey_script *script, const char *format, ...) COVEY_PRINTF(2, 3);
void covey_script_release(covey_script *script);

/* After a failure it gives zeros. */
typedef struct covey_prompter {
    covey_runtime *runtime;
    const char *next;
    size_t left;
    covey_status status;
} covey_prompter;

/* Records a failure, unless there has been one. */
void covey_prompter_stop(covey_prompter *prompter, covey_status status);
uint64_t covey_prompter_number(covey_prompter *prompter);
/* NULL after a failure, which a type that is not registered is. */
const covey_layout *covey_prompter_type(covey_prompter *prompter);
covey_blob covey_prompter_blob(covey_prompter *prompter);
/* A `record` of NULL is a want of memory. */
void covey_prompter_record(covey_prompter *prompter, const covey_layout *layout, void *record);

#endif
