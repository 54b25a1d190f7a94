/* Held mail. A parcel is what a bundle is, messages between one id and the actors of one page, in a
 * form that has no pointers into a round's memory. So a run stays a run, however long it is held.
 */
#ifndef COVEY_RUNTIME_NETWORK_IN_FLIGHT_H
#define COVEY_RUNTIME_NETWORK_IN_FLIGHT_H

#include "runtime/runtime.h"

/* The messages of an envelope or a parcel. On the side that has many, an id is a base for
 * `offsets`. */
typedef struct covey_mailing {
    covey_id from, to;
    const covey_layout *type;
    bool from_many;
    uint32_t count;
    const uint16_t *offsets;
    const unsigned char *messages;
    size_t stride; /* 0 if they share one message */
} covey_mailing;

/* It is followed by its messages, and then by their offsets. */
typedef struct covey_parcel {
    covey_id from, to;
    const covey_layout *type;
    uint64_t serial; /* of the round in which it met the network */
    uint32_t count;
    bool from_many;
    alignas(16) unsigned char messages[];
} covey_parcel;

static inline covey_id covey_mailing_from(const covey_mailing *mailing, uint32_t index)
{
    return mailing->from + (mailing->from_many ? mailing->offsets[index] : 0);
}

static inline covey_id covey_mailing_to(const covey_mailing *mailing, uint32_t index)
{
    return mailing->to + (mailing->from_many ? 0 : mailing->offsets[index]);
}

static inline covey_message covey_mailing_at(const covey_mailing *mailing, uint32_t index)
{
    return (covey_message){covey_mailing_from(mailing, index), covey_mailing_to(mailing, index),
                           mailing->type, mailing->messages + index * mailing->stride};
}

/* The two numbers of one message, as one. */
static inline uint64_t covey_mailing_pair(const covey_mailing *mailing, uint32_t index)
{
    return covey_mailing_from(mailing, index) << 32 |
           covey_number_of(covey_mailing_to(mailing, index));
}

covey_mailing covey_mailing_of_envelope(const covey_message *envelope);
covey_mailing covey_mailing_of_parcel(const covey_parcel *parcel);

/* These take `count` of a mailing's messages by their ascending `picks`. */

/* An envelope that lasts for the round. Its type is NULL after a failure. */
covey_message covey_mailing_wrap(covey_context *context, const covey_mailing *mailing,
                                 const uint16_t *picks, uint32_t count);
/* Counts them as lost, and shows them to the tap. */
void covey_mailing_lose(covey_context *context, const covey_mailing *mailing, const uint16_t *picks,
                        uint32_t count);
/* Files them in the shard's transit. False if there is no memory. */
bool covey_mailing_hold(covey_context *context, const covey_mailing *mailing, const uint16_t *picks,
                        uint32_t count, covey_moment due, uint64_t serial);

/* Calls `visit` for each parcel that one shard holds. */
typedef void covey_parcel_visitor(void *visitor, covey_moment due, const covey_parcel *parcel);
void covey_transit_walk(const covey_transit *transit, covey_parcel_visitor *visit, void *visitor);
/* And for those of every shard. */
void covey_mesh_walk(const covey_runtime *runtime, covey_parcel_visitor *visit, void *visitor);

#endif
