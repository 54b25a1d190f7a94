/* A transcript is what an actor did in one round, as text. It has a line for each message and
 * deferred call that the actor sent, and one for its state, such as
 *
 *   sent "ask" to flock<TAB>x = 1.5<TAB>y = 2
 *
 * Numbers are exact, ids are given by name and blobs by digest. So an actor that does the same in
 * two runtimes has the same transcript in both. */
#ifndef COVEY_RUNTIME_OBSERVE_TRANSCRIPT_H
#define COVEY_RUNTIME_OBSERVE_TRANSCRIPT_H

#include "runtime/base/buffer.h"
#include "runtime/runtime.h"

/* Each of these appends one line. */
void covey_transcribe_mail(covey_buffer *out, const covey_runtime *runtime,
                           const covey_message *message);
void covey_transcribe_deferred(covey_buffer *out, const covey_runtime *runtime,
                               const covey_message *call);
/* This gives the actor's state and annex, even if it has just stopped. */
void covey_transcribe_state(covey_buffer *out, const covey_runtime *runtime, covey_id actor);

/* Compares a rehearsal's transcript with the one that was recorded in the whole run. If they
 * differ, it returns COVEY_ERROR_DIFFERENCE, and the runtime's error quotes the first
 * difference. */
covey_status covey_transcript_compare(covey_runtime *runtime, const covey_buffer *rehearsed,
                                      const char *recorded, size_t size, covey_id actor);

#endif
