/* Scenes: running one actor alone, on the mail that it had in a whole run.
 *
 * Following an actor makes a scene of each round in which it has mail: what it remembered, the
 * bulletins that it could read, the mail, and what it then did. Rehearsing that scene, in another
 * runtime with the same behaviours, calls that one actor's handlers and checks that it does the
 * same again. So a breakpoint in a handler stops for nobody else, and an actor that depends on more
 * than it is handed is found out.
 *
 * Scenes are bytes, so that they can pass to another process, but only to one of the same build. */
#ifndef COVEY_SCENE_H
#define COVEY_SCENE_H

#include <covey/tap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Called on the stepping thread, as a tap's `see` is. The scene lasts until it returns. */
typedef void covey_scene_taker(void *user, const void *scene, size_t size);

/* Follows an actor, which need not have been spawned yet, or a service. A runtime follows one at a
 * time, until covey_runtime_remove_tap. */
COVEY_API covey_status covey_runtime_follow(covey_runtime *runtime, covey_id actor,
                                            covey_scene_taker *take, void *user, covey_tap **tap);

/* Starts as zeros, and adds up the scenes that have been rehearsed. */
typedef struct covey_rehearsal {
    uint64_t first_tick, last_tick;
    uint64_t rounds;
    uint64_t received; /* messages and timers */
    uint64_t sent;     /* messages, and orders such as spawns and timers */
    uint64_t reserved[4];
} covey_rehearsal;

/* Give it every scene, in order. The runtime must have one thread and no tap, and can afterwards be
 * stepped only once a snapshot is restored. Nothing that the actor sends or orders goes any
 * further.
 *
 * If it sends or keeps anything different, that is COVEY_ERROR_DIFFERENCE and the runtime's error
 * names the field. A failure that would have ended the step is returned as it would have been. */
COVEY_API covey_status covey_runtime_rehearse(covey_runtime *runtime, const void *scene,
                                              size_t size, covey_rehearsal *rehearsal);

#ifdef __cplusplus
}
#endif
#endif
