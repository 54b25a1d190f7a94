/* A *tap* is a callback that sees every message and timer as it is delivered. A runtime with no
 * taps pays nothing for them.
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
 * What a tap sees, and in what order, depends neither on the threads nor on how messages are split
 * into runs. Within a round, messages for the host come first, then those for actors, and then
 * those for services. Actors are taken in order of id, in blocks of 256 numbers. For each block the
 * tap sees the first message that each actor received, then each one's second, and so on. A
 * service's messages are ordered in the same way, but by sender.
 *
 * A message for a group is seen once for each receiver. The notes between a service's members are
 * never seen. */
#ifndef COVEY_TAP_H
#define COVEY_TAP_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A *postmark* identifies one message in a simulation. It is the same every time that the
 * simulation is run. */
typedef struct covey_postmark {
    uint64_t tick;
    uint32_t phase;
    uint64_t round; /* within the phase, from 1 */
    uint64_t index; /* within the round, from 0 */
} covey_postmark;

typedef enum covey_outcome {
    COVEY_MAIL_DELIVERED = 0,
    COVEY_MAIL_DEAD = 1,      /* the receiver had stopped, or never existed */
    COVEY_MAIL_UNHANDLED = 2, /* it has no handler for the type */
    COVEY_MAIL_LOST = 3       /* the network lost it; seen in the round in which it was due */
} covey_outcome;

typedef enum covey_trigger_sort {
    /* The message was already waiting when the tap was added, or when a snapshot was last
     * restored. */
    COVEY_TRIGGER_UNKNOWN = 0,
    /* The handler for message `mark` sent it, set its timer, or made the request that it
     * answers. */
    COVEY_TRIGGER_MESSAGE = 1,
    COVEY_TRIGGER_OUTSIDE = 2, /* the host sent it, or set its timer */
    COVEY_TRIGGER_PERIOD = 3,  /* it is a timer that repeats */
    /* The runtime sent it about an actor that had no mail in that round. */
    COVEY_TRIGGER_RUNTIME = 4
} covey_trigger_sort;

/* A *trigger* is what caused a message. For a message that was sent from a run handler, it is the
 * message in the sender's own lane. For a message that a service sent, it is the request that it
 * replies to. Failing that, it is the latest message from the client that the service acts for, or
 * else from the receiver, or else the first message of the service's round. */
typedef struct covey_trigger {
    covey_trigger_sort sort;
    covey_postmark mark;
} covey_trigger;

/* Up to COVEY_MAX_RUN consecutive messages that have the same type and outcome. It is valid until
 * the callback returns. Later versions add fields at the end. */
typedef struct covey_mail {
    covey_postmark mark; /* the first message's; the others' indexes count up from it */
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
     * read blobs and use <covey/reflect.h>, but must not change the runtime or its taps. */
    void (*see)(void *user, const covey_mail *mail);
    void *user;
    /* Whether to find each message's trigger, which costs some tens of nanoseconds a message. */
    bool finds_triggers;
} covey_tap_options;

typedef struct covey_tap covey_tap;

/* Adds a tap. A runtime may have any number of them, and no hash or snapshot covers them. */
COVEY_API covey_status covey_runtime_add_tap(covey_runtime *runtime,
                                             const covey_tap_options *options, covey_tap **tap);
/* Removes a tap, which may be NULL. Destroying a runtime also removes its taps. */
COVEY_API void covey_runtime_remove_tap(covey_runtime *runtime, covey_tap *tap);

#ifdef __cplusplus
}
#endif
#endif
