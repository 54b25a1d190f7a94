/* Orders: what actors ask for that changes the runtime itself, such as a spawn or a timer.
 *
 * They travel to shard 0 like mail. The clerk carries them out when the round is over, by sender
 * and then in order of sending, so that the outcome does not depend on the threads. */
#ifndef COVEY_RUNTIME_DEFERRED_H
#define COVEY_RUNTIME_DEFERRED_H

#include "runtime/runtime.h"

/* A pool's handler: makes a request or a cancellation into an order from its sender. */
void covey_defer_pool_message(covey_context *context, void *state, const covey_message *message);

/* Ends the caller, with a copy of the reason. */
void covey_defer_exit(covey_context *context, covey_cause cause, covey_id by, const char *reason);
/* Makes or breaks a monitor or a link of the caller's. */
void covey_defer_link(covey_context *context, covey_relation_type sort, covey_id other,
                      bool wanted);

/* An order, for those who only look. */
typedef struct covey_deferred_view {
    const char *verb;             /* in the past tense */
    covey_message subject;        /* its `to` and `type` where it has them, and its data */
    const covey_layout *layout;   /* of the data, or NULL */
    uint32_t after, phase, every; /* 0 but for a timer or a delay */
    covey_id rank;                /* among a service's orders, and the same in every run */
} covey_deferred_view;

covey_deferred_view covey_deferred_describe(const covey_runtime *runtime,
                                            const covey_message *envelope);

/* How many calls an order stands for: spawns in a row are one order. */
uint32_t covey_deferred_count(const covey_message *envelope);

/* Any failure is recorded in shard 0. */
void covey_apply_deferred(covey_runtime *runtime);

#endif
