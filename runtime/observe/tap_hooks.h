/* What the rest of the runtime tells its taps. Each is one test while there is no tap.
 *
 * Nothing is copied, so the data of whatever is passed here must last until the round ends. */
#ifndef COVEY_RUNTIME_OBSERVE_TAP_HOOKS_H
#define COVEY_RUNTIME_OBSERVE_TAP_HOOKS_H

#include <covey/tap.h>

#include "runtime/runtime.h"

#define COVEY_TAP(runtime, call)                                                                   \
    do {                                                                                           \
        if (__builtin_expect((runtime)->wiretap != NULL, 0))                                       \
            (call);                                                                                \
    } while (0)

/* Call these through COVEY_TAP. */

/* ---- On any shard ---- */

/* Envelopes that are about to go to one call of a handler, or that nobody will handle. */
void covey_tap_arrivals(covey_context *context, const covey_message *envelopes, size_t count,
                        covey_outcome outcome);
/* A service has said which client it acts for. */
void covey_tap_choice(covey_context *context);
/* The next envelope that the shard posts answers a service's run of this type. */
void covey_tap_reply(covey_context *context, const covey_layout *request);
/* An envelope that has been posted, whose data was the last thing taken from the arena or else has
 * an address of its own: that address is how it is known when it arrives. */
void covey_tap_send(covey_context *context, const covey_message *envelope);
/* Likewise an order for the clerk. */
void covey_tap_order(covey_context *context, const covey_message *order);

/* What the network does with one of this round's messages, so that its trigger can follow it. */
typedef struct covey_detour {
    covey_message message;
    enum {
        COVEY_DETOUR_COPY,
        COVEY_DETOUR_HOLD,
        COVEY_DETOUR_RELEASE
    } sort;
    const void *copy; /* where its data has been copied to */
    uint64_t ticket;  /* the same when it is held and when it is released */
} covey_detour;

void covey_tap_detour(covey_context *context, covey_detour detour);

/* ---- On the calling thread ---- */

void covey_tap_begin_round(covey_runtime *runtime);
/* The handlers have run and the services have taken their steps. */
void covey_tap_report(covey_runtime *runtime);
/* The clerk is about to carry out this order, or with NULL has finished. */
void covey_tap_settle(covey_runtime *runtime, const covey_message *order);
void covey_tap_end_round(covey_runtime *runtime);

/* A message has been filed in the calendar. */
void covey_tap_file(covey_runtime *runtime, covey_moment moment, const covey_message *message);
/* A timer that does not repeat has been filed. */
void covey_tap_set_timer(covey_runtime *runtime, covey_id target, const covey_layout *type);
/* The slot's entries are about to be posted, and then one of them. */
void covey_tap_open_slot(covey_runtime *runtime, const covey_slot *slot);
void covey_tap_ring(covey_runtime *runtime, const covey_entry *entry);
/* A pool has taken a request, and is about to file its answer. */
void covey_tap_request(covey_runtime *runtime, const covey_errand *errand);
void covey_tap_answer(covey_runtime *runtime, const covey_errand *errand);

/* The runtime has been emptied, or is being destroyed. */
void covey_tap_forget(covey_runtime *runtime);
void covey_tap_free(covey_runtime *runtime);

#endif
