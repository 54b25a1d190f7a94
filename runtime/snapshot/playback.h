/* Plays a journal into a runtime, which then takes no posts and does no background work. */
#ifndef COVEY_RUNTIME_SNAPSHOT_PLAYBACK_H
#define COVEY_RUNTIME_SNAPSHOT_PLAYBACK_H

#include "runtime/snapshot/validator.h"

/* For a runtime with no unanswered requests. It lasts as long as that does. */
covey_status covey_playback_begin(covey_runtime *runtime, covey_validator validator);
void covey_playback_destroy(covey_runtime *runtime);

/* Does what the host did on a page. The rest enters with the next tick, and the bytes need not last
 * until then. Any error is left in the runtime. */
covey_status covey_playback_page(covey_runtime *runtime, const void *bytes, size_t size);

/* As a tick begins. An answer to a request that is not waiting is COVEY_ERROR_DIFFERENCE. */
covey_status covey_playback_enter(covey_runtime *runtime);

/* For a branch, whose snapshot has brought back the seed of the run that it leaves. */
void covey_runtime_reseed(covey_runtime *runtime, uint64_t seed);

#endif
