/* Follows one actor through each round, and makes scenes. The wiretap calls it. */
#ifndef COVEY_RUNTIME_OBSERVE_SCENE_RECORD_H
#define COVEY_RUNTIME_OBSERVE_SCENE_RECORD_H

#include <covey/scene.h>

#include "runtime/observe/scene_replay.h"

/* What the actor has sent or ordered from one shard. An order's `from` is COVEY_NOBODY. */
typedef struct covey_deeds {
    alignas(64) covey_messages list;
    size_t count;
} covey_deeds;

typedef struct covey_scene_recorder {
    covey_runtime *runtime;
    covey_id actor;
    covey_scene_taker *take;
    void *user;
    bool has_told_ledger;
    uint64_t restarts;               /* of a service, when its ledger was last told */
    uint64_t bulletins[COVEY_KINDS]; /* the key of each, as it was last told */
    bool has_told_bulletins;
    covey_script memory, scene;
    covey_messages lined_up, spare;
    covey_deeds deeds[];
} covey_scene_recorder;

/* NULL is allowed. */
void covey_scene_recorder_destroy(covey_scene_recorder *recorder);
/* The runtime has been emptied, so the next scene must stand alone. */
void covey_scene_recorder_forget(covey_scene_recorder *recorder);

void covey_scene_recorder_begin_round(covey_scene_recorder *recorder);
/* On any shard, for any envelope that a callback sends or orders. */
void covey_scene_recorder_note(covey_scene_recorder *recorder, covey_context *context,
                               const covey_message *envelope, bool is_order);
/* Hands over a scene if the actor has had mail. The wiretap's logs must still be whole. */
void covey_scene_recorder_report(covey_scene_recorder *recorder);

/* Adds the account of the round to the scene, and returns how many deeds it has. */
size_t covey_scene_recorder_account(covey_scene_recorder *recorder);

/* What an actor did in a round, as text: a line for each message, order and record, such as
 *
 *   sent "ask" to flock<TAB>x = 1.5<TAB>y = 2
 *
 * Numbers are exact, and ids and blobs go by name and digest, so equal deeds give equal text. */

void covey_account_for_mail(covey_script *account, const covey_message *message);
void covey_account_for_order(covey_script *account, const covey_message *order);
/* An actor's state and annex, even if it has just stopped. */
void covey_account_for_state(covey_script *account, covey_id actor);

/* Says, in the runtime's error, where the account of a rehearsal parts from that of the run. */
covey_status covey_account_compare(const covey_script *rehearsed, const char *recorded, size_t size,
                                   covey_id actor);

#endif
