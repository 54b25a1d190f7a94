/* Scores: totals that actors add to and the host reads, such as the crossings of a line.
 *
 * No actor can read one, so a score has no effect on a run, and the hash leaves it out. Snapshots
 * do keep it, by name: restoring sets a score that the snapshot lacks to 0, and passes over one
 * that the runtime lacks. */
#ifndef COVEY_SCORE_H
#define COVEY_SCORE_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* 0 is no score: it reads 0, and adding to it does nothing. */
typedef uint32_t covey_score;

/* Finds the score of this name, of 1 to 255 bytes, or makes one that reads 0. */
COVEY_API covey_status covey_runtime_score(covey_runtime *runtime, const char *name,
                                           covey_score *score);

/* The total so far, which wraps round at 64 bits. */
COVEY_API int64_t covey_runtime_scored(const covey_runtime *runtime, covey_score score);

/* Inside a callback. Threads contend for a score, so add up a run's amounts first. */
COVEY_API void covey_score_add(covey_context *context, covey_score score, int64_t amount);

#ifdef __cplusplus
}
#endif
#endif
