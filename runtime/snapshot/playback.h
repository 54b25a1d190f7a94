/* Plays a journal back into a runtime. The runtime then takes no posts and does no background work,
 * since the journal supplies both the posts and the pools' answers. */
#ifndef COVEY_RUNTIME_SNAPSHOT_PLAYBACK_H
#define COVEY_RUNTIME_SNAPSHOT_PLAYBACK_H

#include "runtime/snapshot/validator.h"

/* Puts a runtime into playback for the rest of its life. It must have no unanswered requests. */
covey_status covey_playback_begin(covey_runtime *runtime, covey_validator validator);
void covey_playback_destroy(covey_runtime *runtime);

/* Repeats what the host did before a page's tick. The rest of the page is copied, and
 * covey_playback_enter plays it. Any error is left in the runtime. */
covey_status covey_playback_page(covey_runtime *runtime, const void *bytes, size_t size);

/* Plays the rest of the page, as a tick begins. An answer to a request that is not waiting is
 * COVEY_ERROR_DIFFERENCE. */
covey_status covey_playback_enter(covey_runtime *runtime);

/* Changes the seed. A run that is resumed with another seed needs this, because restoring a
 * snapshot brings back the recorded seed. */
void covey_runtime_reseed(covey_runtime *runtime, uint64_t seed);

#endif
