/* The host's own mail: what actors have sent to it, and what other threads have posted for it. */
#ifndef COVEY_RUNTIME_MAIL_HOST_MAIL_H
#define COVEY_RUNTIME_MAIL_HOST_MAIL_H

#include <covey/runtime.h>

#include <stdatomic.h>

#include "runtime/base/arena.h"
#include "runtime/base/os.h"
#include "runtime/calendar.h"

/* Starts as zeros. Within a round it belongs to shard 0, which gets all the host's mail. */
typedef struct covey_inbox {
    covey_letter *letters;
    size_t count, capacity;
    covey_arena contents;
    uint64_t bytes;
} covey_inbox;

typedef struct covey_post_queue {
    covey_mutex lock;
    atomic_bool has_mail;
    covey_calendar mail; /* all at one moment */
} covey_post_queue;

/* Keeps copies of messages, which are in order. */
void covey_deliver_to_host(covey_context *context, const covey_message *messages, size_t count);
void covey_inbox_reset(covey_runtime *runtime);

/* Between ticks, sends what has been posted. */
covey_status covey_post_queue_flush(covey_runtime *runtime);

void covey_host_mail_init(covey_runtime *runtime);
void covey_host_mail_clear(covey_runtime *runtime);

#endif
