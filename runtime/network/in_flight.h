/* Held mail. A parcel is what a bundle is, messages between one id and the actors of one page, in a
 * form that has no pointers into a round's memory. So a run stays a run, however long it is held.
 */
#ifndef COVEY_RUNTIME_NETWORK_IN_FLIGHT_H
#define COVEY_RUNTIME_NETWORK_IN_FLIGHT_H

#include "runtime/runtime.h"

/* The messages of an envelope or a parcel. On the side that has many, an id is a base for
 * `offsets`. */
typedef struct covey_mail_view {
    covey_id from, to;
    const covey_layout *type;
    bool from_many;
    uint32_t count;
    const uint16_t *offsets;
    const unsigned char *messages;
    size_t stride; /* 0 if they share one message */
} covey_mail_view;

/* It is followed by its messages, and then by their offsets. */
typedef struct covey_delayed_batch {
    covey_id from, to;
    const covey_layout *type;
    uint64_t serial; /* of the round in which it met the network */
    uint32_t count;
    bool from_many;
    alignas(16) unsigned char messages[];
} covey_delayed_batch;

static inline covey_id covey_mail_view_from(const covey_mail_view *view, uint32_t index)
{
    return view->from + (view->from_many ? view->offsets[index] : 0);
}

static inline covey_id covey_mail_view_to(const covey_mail_view *view, uint32_t index)
{
    return view->to + (view->from_many ? 0 : view->offsets[index]);
}

static inline covey_message covey_mail_view_at(const covey_mail_view *view, uint32_t index)
{
    return (covey_message){covey_mail_view_from(view, index), covey_mail_view_to(view, index),
                           view->type, view->messages + index * view->stride};
}

/* The two numbers of one message, as one. */
static inline uint64_t covey_mail_view_pair(const covey_mail_view *view, uint32_t index)
{
    return covey_mail_view_from(view, index) << 32 |
           covey_number_of(covey_mail_view_to(view, index));
}

covey_mail_view covey_mail_view_of_envelope(const covey_message *envelope);
covey_mail_view covey_mail_view_of_batch(const covey_delayed_batch *batch);

/* These take `count` of a mailing's messages by their ascending `picks`. */

/* An envelope that lasts for the round. Its type is NULL after a failure. */
covey_message covey_mail_view_wrap(covey_context *context, const covey_mail_view *view,
                                   const uint16_t *picks, uint32_t count);
/* Counts them as lost, and shows them to the tap. */
void covey_mail_view_lose(covey_context *context, const covey_mail_view *view,
                          const uint16_t *picks, uint32_t count);
/* Files them in the shard's transit. False if there is no memory. */
bool covey_mail_view_hold(covey_context *context, const covey_mail_view *view,
                          const uint16_t *picks, uint32_t count, covey_moment due, uint64_t serial);

/* Calls `visit` for each parcel that one shard holds. */
typedef void covey_delayed_visitor(void *visitor, covey_moment due,
                                   const covey_delayed_batch *batch);
void covey_net_shard_walk(const covey_net_shard *net_shard, covey_delayed_visitor *visit,
                          void *visitor);
/* And for those of every shard. */
void covey_net_walk(const covey_runtime *runtime, covey_delayed_visitor *visit, void *visitor);

#endif
