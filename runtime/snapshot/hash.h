/* The parts of the state hash that mail/waiting.c lists. The hash itself is covey_runtime_hash. */
#ifndef COVEY_RUNTIME_SNAPSHOT_HASH_H
#define COVEY_RUNTIME_SNAPSHOT_HASH_H

#include "runtime/mail/waiting.h"

/* These are the `hash` functions of the stores of waiting mail. Each adds one item's terms to the
 * sum in `hasher`, which only hash.c can make. */
void covey_hash_calendar_entry(void *hasher, const covey_waiting_mail *waiting);
void covey_hash_delayed_batch(void *hasher, const covey_waiting_mail *waiting);
void covey_hash_request(void *hasher, const covey_waiting_mail *waiting);

#endif
