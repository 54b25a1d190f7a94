/* Runs one actor alone, on the messages that it received in a whole simulation.
 *
 * A *scene* is a record of one round for one actor: its state, the bulletins that it could read,
 * the messages that it received, and what it then did. *Following* an actor makes a scene of each
 * round in which it has messages.
 *
 * *Rehearsing* a scene, in another runtime with the same behaviours, calls that one actor's
 * handlers and checks that they do the same again. So a breakpoint in a handler is hit only for
 * that actor, and a handler that depends on hidden state is detected.
 *
 * A scene is an array of bytes, so it can be passed to another process, but only to one of the same
 * build. */
#ifndef COVEY_SCENE_H
#define COVEY_SCENE_H

#include <covey/tap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Receives each scene. It is called on the stepping thread, as a tap's `see` is, and the scene is
 * valid until it returns. */
typedef void covey_scene_taker(void *user, const void *scene, size_t size);

/* Follows a service or an actor, which need not have been spawned yet. A runtime can follow only
 * one at a time. Pass `*tap` to covey_runtime_remove_tap to stop. */
COVEY_API covey_status covey_runtime_follow(covey_runtime *runtime, covey_id actor,
                                            covey_scene_taker *take, void *user, covey_tap **tap);

/* Totals over the scenes that have been rehearsed. It must start as zeros. */
typedef struct covey_rehearsal {
    uint64_t first_tick, last_tick;
    uint64_t rounds;
    uint64_t received; /* messages and timers */
    uint64_t sent;     /* messages, and other effects such as spawns and timers */
    uint64_t reserved[4];
} covey_rehearsal;

/* Rehearses one scene. Call it with every scene, in order. The runtime must have one thread and no
 * tap, and cannot be stepped afterwards until a snapshot is restored. Nothing that the actor sends,
 * spawns or sets takes effect.
 *
 * If the actor sends anything different or ends with a different state, this gives
 * COVEY_ERROR_DIFFERENCE, and the runtime's error names the field. A failure that would have ended
 * a step gives the status that the step would have given. */
COVEY_API covey_status covey_runtime_rehearse(covey_runtime *runtime, const void *scene,
                                              size_t size, covey_rehearsal *rehearsal);

#ifdef __cplusplus
}
#endif
#endif
