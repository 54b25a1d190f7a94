/* The hooks by which the runtime tells its taps about mail. This is all that the rest of the
 * runtime knows of taps. Call each hook through COVEY_TAP, which costs one test while there is no
 * tap.
 *
 * The hooks do not copy messages, so the data of any message that is passed to one must last until
 * the round ends. */
#ifndef COVEY_RUNTIME_OBSERVE_TAP_H
#define COVEY_RUNTIME_OBSERVE_TAP_H

#include <covey/tap.h>

#include "runtime/mail/mail_view.h"
#include "runtime/runtime.h"

/* A tap has to see every envelope and keeps pointers to its data. So a fast path that bypasses a
 * hook, or frees mail early, must be off while this is true. */
static inline bool covey_is_tapped(const covey_runtime *runtime)
{
    return runtime->tap_state != NULL;
}

#define COVEY_TAP(runtime, call)                                                                   \
    do {                                                                                           \
        if (__builtin_expect(covey_is_tapped(runtime), 0))                                         \
            (call);                                                                                \
    } while (0)

/* ---- Hooks that any shard may call ---- */

/* These envelopes are about to go to one call of a handler, or will not be handled at all. */
void covey_tap_arrivals(covey_context *context, const covey_message *envelopes, size_t count,
                        covey_outcome outcome);

/* A callback has sent an envelope, or has made a deferred call, such as a spawn. The
 * tap later recognises it by the address of its data. So that data must be the latest allocation
 * from the mail arena, or have an address that nothing else shares. */
void covey_tap_send(covey_context *context, const covey_message *envelope, bool is_deferred);

/* A service has said which client it is acting for. */
void covey_tap_client_selected(covey_context *context);

/* The next envelope that this shard sends is a service's reply to a run of requests of this
 * type. */
void covey_tap_reply(covey_context *context, const covey_layout *request);

/* Something that the simulated network does to a message, which changes the address of its data. */
typedef struct covey_mail_move {
    enum {
        COVEY_MOVE_COPY,
        COVEY_MOVE_HOLD,
        COVEY_MOVE_RELEASE
    } action;
    const void *copy; /* for a copy, the new address of the data */
    uint64_t ticket;  /* matches a release to its hold */
} covey_mail_move;

/* The network has moved the messages of `view` whose indexes are in `picks`. If they were copied,
 * the copies lie end to end from `move.copy`. */
void covey_tap_move(covey_context *context, const covey_mail_view *view, const uint16_t *picks,
                    uint32_t count, covey_mail_move move);

/* ---- Hooks for the stages of a round, on the stepping thread ---- */

void covey_tap_begin_round(covey_runtime *runtime);
/* The handlers have run and the services have taken their steps. This shows the round's mail to the
 * taps. */
void covey_tap_report(covey_runtime *runtime);
/* This deferred call is about to be applied. NULL means that all of them have been. */
void covey_tap_apply_deferred(covey_runtime *runtime, const covey_message *call);
void covey_tap_end_round(covey_runtime *runtime);

/* ---- Hooks for mail that waits, on the stepping thread ---- */

/* A message has been added to the calendar. One from COVEY_CLOCK is a timer that does not
 * repeat. */
void covey_tap_schedule(covey_runtime *runtime, covey_moment moment, const covey_message *message);
/* The entries of a calendar slot are about to be sent. Call covey_tap_post_entry for each. */
void covey_tap_open_slot(covey_runtime *runtime, const covey_calendar_slot *slot);
void covey_tap_post_entry(covey_runtime *runtime, const covey_calendar_entry *entry);
/* A pool has taken a request. */
void covey_tap_request(covey_runtime *runtime, const covey_errand *errand);
/* A pool is about to schedule its answer to a request. */
void covey_tap_answer(covey_runtime *runtime, const covey_errand *errand);

/* ---- Life cycle ---- */

/* The runtime has been emptied. The taps stay, but forget all mail. */
void covey_tap_reset(covey_runtime *runtime);
/* Removes every tap. */
void covey_tap_state_destroy(covey_runtime *runtime);

#endif
