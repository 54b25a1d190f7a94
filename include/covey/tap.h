/* Taps: watching every message and timer as it is delivered. With none, they cost nothing.
 *
 *     static void count_lost(void *user, const covey_mail *mail)
 *     {
 *         if (mail->outcome == COVEY_MAIL_LOST)
 *             *(uint64_t *)user += mail->count;
 *     }
 *
 *     covey_tap_options options = {sizeof options, count_lost, &lost};
 *     covey_runtime_add_tap(runtime, &options, &tap);
 *
 * What a tap sees, and in what order, depends neither on the threads nor on where runs are cut. In
 * a round, the host's mail comes first, then the actors' and then the services'. Actors go by id,
 * 256 numbers at a time: the first message that each of those received, then each one's second, and
 * so on. A service's mail goes likewise by its senders. A message for a group shows once for each
 * receiver, and the notes between a service's members never show. */
#ifndef COVEY_TAP_H
#define COVEY_TAP_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names one message of a run, the same every time that the run is made. */
typedef struct covey_postmark {
    uint64_t tick;
    uint32_t phase;
    uint64_t round; /* within the phase, from 1 */
    uint64_t index; /* within the round, from 0 */
} covey_postmark;

typedef enum covey_outcome {
    COVEY_MAIL_DELIVERED = 0,
    COVEY_MAIL_DEAD = 1,      /* the receiver had stopped, or never was */
    COVEY_MAIL_UNHANDLED = 2, /* it has no handler for the type */
    COVEY_MAIL_LOST = 3       /* by the network, in the round in which it would have come */
} covey_outcome;

typedef enum covey_trigger_sort {
    /* It was already waiting when the tap was added, or when a snapshot was last restored. */
    COVEY_TRIGGER_UNKNOWN = 0,
    /* The handling of message `mark` sent it, set its timer, or asked a pool for it. */
    COVEY_TRIGGER_MESSAGE = 1,
    COVEY_TRIGGER_OUTSIDE = 2, /* the host sent it, or set its timer */
    COVEY_TRIGGER_PERIOD = 3,  /* it is a timer that repeats */
    COVEY_TRIGGER_RUNTIME = 4  /* it is news of an actor that had no mail in that round */
} covey_trigger_sort;

/* What caused a message. In a run it is the sender's own lane. What a service sends is put down to
 * the request that it replies to, or else to the latest message from the client that it acts for or
 * from the receiver, or else to the first of its round. */
typedef struct covey_trigger {
    covey_trigger_sort sort;
    covey_postmark mark;
} covey_trigger;

/* Up to COVEY_MAX_RUN consecutive messages of one type and outcome. It lasts until the callback
 * returns, and later versions add fields at the end. */
typedef struct covey_mail {
    covey_postmark mark; /* of the first; the indexes of the others count up from it */
    covey_outcome outcome;
    uint32_t count;
    const covey_layout *type;
    const covey_id *from; /* COVEY_CLOCK for a timer */
    const covey_id *to;
    const void *messages;
    const covey_trigger *triggers; /* NULL unless the tap asked for them */
} covey_mail;

/* Start from {.struct_size = sizeof(covey_tap_options)}. */
typedef struct covey_tap_options {
    size_t struct_size;
    /* Called on the stepping thread after each round's handlers, even if one of them failed. It may
     * read blobs and use <covey/reflect.h>, and must not change the runtime or its taps. */
    void (*see)(void *user, const covey_mail *mail);
    void *user;
    /* Work out what caused each message, which takes some tens of nanoseconds for each. */
    bool finds_triggers;
} covey_tap_options;

typedef struct covey_tap covey_tap;

/* A runtime may have any number. No hash or snapshot covers them. */
COVEY_API covey_status covey_runtime_add_tap(covey_runtime *runtime,
                                             const covey_tap_options *options, covey_tap **tap);
/* Destroying a runtime removes its taps too. NULL is allowed. */
COVEY_API void covey_runtime_remove_tap(covey_runtime *runtime, covey_tap *tap);

#ifdef __cplusplus
}
#endif
#endif
