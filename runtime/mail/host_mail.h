/* The host's mail: the inbox holds what actors have sent to it, and the post queue holds what other
 * threads have posted in its name. */
#ifndef COVEY_RUNTIME_MAIL_HOST_MAIL_H
#define COVEY_RUNTIME_MAIL_HOST_MAIL_H

#include <covey/runtime.h>

#include <stdatomic.h>

#include "runtime/base/arena.h"
#include "runtime/base/os.h"
#include "runtime/calendar.h"

/* It starts as zeros. During a round it belongs to shard 0, which gets all the host's mail. */
typedef struct covey_inbox {
    covey_letter *letters;
    size_t count, capacity;
    covey_arena contents;
    uint64_t bytes;
} covey_inbox;

typedef struct covey_post_queue {
    covey_mutex lock;
    atomic_bool has_mail;
    covey_calendar mail; /* used as a plain list, with everything at moment 0 */
} covey_post_queue;

/* Copies sorted messages into the inbox. */
void covey_deliver_to_host(covey_context *context, const covey_message *messages, size_t count);
void covey_inbox_reset(covey_runtime *runtime);

/* Sends what has been posted, for the next tick. Call it between ticks. */
covey_status covey_post_queue_flush(covey_runtime *runtime);

void covey_host_mail_clear(covey_runtime *runtime);

#endif
