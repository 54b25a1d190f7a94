/* Writes a world's trace as it runs. */
#ifndef COVEY_SIM_TRACE_RECORDER_H
#define COVEY_SIM_TRACE_RECORDER_H

#include <covey/covey.h>

#include "sim/mcap/mcap.h"
#include "sim/trace/channels.h"

typedef struct covey_recorder covey_recorder;

/* Adds a record made of parts, from any thread. A failure stops the recording, which keeps it. */
void covey_recorder_write(covey_recorder *recorder, covey_track track, uint64_t tick,
                          const covey_mcap_bytes *parts, size_t count);

/* Stops the recording for a reason that is not the file's, unless it has stopped. */
void covey_recorder_fail(covey_recorder *recorder, const covey_error *cause);

/* Records that the world's step has failed with this error. */
void covey_recorder_note_failure(covey_recorder *recorder, const covey_error *failure);

#endif
