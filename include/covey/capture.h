/* A *capture* reads the messages of a trace that was recorded with `capture_messages`.
 *
 * The messages come as a tap saw them, but without triggers. No world is made, and none of the
 * recorded run's behaviours is needed. So a program can read a capture even if it could not replay
 * the trace. */
#ifndef COVEY_CAPTURE_H
#define COVEY_CAPTURE_H

#include <covey/tap.h>
#include <covey/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct covey_capture covey_capture;

/* Opens the messages of the ticks `from` to `until`, inclusive. A trace with no captured messages
 * gives COVEY_ERROR_ARGUMENT. Close the capture before the trace. */
COVEY_API covey_status covey_capture_open(covey_capture **capture, const covey_trace *trace,
                                          uint64_t from, uint64_t until, covey_error *error);
/* Frees a capture. NULL is allowed. */
COVEY_API void covey_capture_close(covey_capture *capture);

/* Sets `*mail` to the next batch of messages, or to NULL after the last. It is valid until the next
 * call. Its layout has the recorded names and types, but the offsets may differ from the original
 * struct's. */
COVEY_API covey_status covey_capture_next(covey_capture *capture, const covey_mail **mail,
                                          covey_error *error);

/* Returns a runtime with no actors, in which to look up what the latest batch refers to: the names
 * of its ids, the types and digests of its blobs, and the contents of its arrays of words. The
 * runtime is only for reading, and is valid until the next covey_capture_next. */
COVEY_API covey_runtime *covey_capture_names(const covey_capture *capture);

#ifdef __cplusplus
}
#endif
#endif
