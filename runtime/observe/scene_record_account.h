/* What an actor did in a round, as text: a line for each message, order and record, such as
 *
 *   sent "ask" to flock<TAB>x = 1.5<TAB>y = 2
 *
 * Numbers are exact, and ids and blobs go by name and digest, so equal deeds give equal text. */
#ifndef COVEY_RUNTIME_OBSERVE_SCENE_RECORD_ACCOUNT_H
#define COVEY_RUNTIME_OBSERVE_SCENE_RECORD_ACCOUNT_H

#include "runtime/observe/scene_replay_script.h"

void covey_account_for_mail(covey_script *account, const covey_message *message);
void covey_account_for_order(covey_script *account, const covey_message *order);
/* An actor's state and annex, even if it has just stopped. */
void covey_account_for_state(covey_script *account, covey_id actor);

/* Says, in the runtime's error, where the account of a rehearsal parts from that of the run. */
covey_status covey_account_compare(const covey_script *rehearsed, const char *recorded, size_t size,
                                   covey_id actor);

#endif
