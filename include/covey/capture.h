/* Reading the messages of a trace that was recorded with `capture_messages`.
 *
 * They come as a tap saw them, but without triggers. No world is made and none of the recorded
 * run's behaviours is needed, so a capture can be read by a program that could not replay it. */
#ifndef COVEY_CAPTURE_H
#define COVEY_CAPTURE_H

#include <covey/tap.h>
#include <covey/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct covey_capture covey_capture;

/* For the ticks from one to another inclusive. A trace with no captured messages is
 * COVEY_ERROR_ARGUMENT. Close the capture before the trace. */
COVEY_API covey_status covey_capture_open(covey_capture **capture, const covey_trace *trace,
                                          uint64_t from, uint64_t until, covey_error *error);
/* NULL is allowed. */
COVEY_API void covey_capture_close(covey_capture *capture);

/* The next mail, or NULL after the last. It lasts until the next call. Its layout has the
 * recorded names and types, and offsets of its own. */
COVEY_API covey_status covey_capture_next(covey_capture *capture, const covey_mail **mail,
                                          covey_error *error);

/* A runtime without actors, in which the latest mail's ids have their recorded names and its
 * blobs their types and digests, and arrays their words. It is only for looking at, and lasts until
 * the next covey_capture_next. */
COVEY_API covey_runtime *covey_capture_names(const covey_capture *capture);

#ifdef __cplusplus
}
#endif
#endif
