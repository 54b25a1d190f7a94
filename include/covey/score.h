/* A *score* is a total that actors add to and the host reads, such as how often a line has been
 * crossed.
 *
 * No actor can read a score, so scores cannot affect a run, and the hash leaves them out. Snapshots
 * do keep them, by name. A restore sets any score that the snapshot lacks to 0, and ignores any
 * that the runtime lacks. */
#ifndef COVEY_SCORE_H
#define COVEY_SCORE_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A handle on a score. The handle 0 means no score: it reads as 0, and adding to it does
 * nothing. */
typedef uint32_t covey_score;

/* Finds the score with this name, or makes one that starts at 0. A name has 1 to 255 bytes. */
COVEY_API covey_status covey_runtime_score(covey_runtime *runtime, const char *name,
                                           covey_score *score);

/* Returns the total so far, which wraps round at 64 bits. */
COVEY_API int64_t covey_runtime_scored(const covey_runtime *runtime, covey_score score);

/* Adds to a score, from a callback. Threads contend for a score, so a run handler should add up its
 * lanes' amounts and call this once. */
COVEY_API void covey_score_add(covey_context *context, covey_score score, int64_t amount);

#ifdef __cplusplus
}
#endif
#endif
