/* What the network keeps in a runtime, and where the runtime calls on it.
 *
 * A shard applies it to each pile of mail just before delivering that, and itself holds what is
 * delayed. So the work is shared as delivery is, and held mail never crosses threads again. */
#ifndef COVEY_RUNTIME_NETWORK_NETWORK_H
#define COVEY_RUNTIME_NETWORK_NETWORK_H

#include <covey/network.h>

#include "runtime/calendar.h"
#include "runtime/snapshot/decoder.h"
#include "runtime/snapshot/encoder.h"

/* Starts as zeros. */
typedef struct covey_net_state {
    bool is_on; /* there is anything in the lists, or in transit */
    covey_network *networks;
    size_t network_count, network_capacity;
    covey_partition *partitions;
    size_t partition_count, partition_capacity;
    size_t own_type_count; /* the runtime's own types come first in its list */

    /* These mean something only while it is on. */
    uint64_t round;    /* of this phase, from 0 */
    uint64_t serial;   /* of this round in the whole run */
    uint64_t arriving; /* the shards that have held mail for the next round */
} covey_net_state;

/* One shard's part. Starts as zeros. */
typedef struct covey_net_shard {
    covey_calendar held; /* its slots hold parcels: see parcel.h */
    covey_calendar_slot arriving;
    /* Working space for one pile. */
    covey_message *opened, *order;
    size_t opened_capacity, order_capacity;
} covey_net_shard;

/* ---- conditions.c ---- */

/* Those that mail meets, or NULL. */
const covey_network *covey_net_find(const covey_net_state *net, covey_id from, covey_id to,
                                    const covey_layout *type);
/* What the public functions would refuse, in words, or NULL. */
const char *covey_network_problem(const covey_runtime *runtime, const covey_network *network);
const char *covey_partition_problem(const covey_runtime *runtime, const covey_partition *partition);
/* What they do with one that they accept. */
covey_status covey_net_set(covey_runtime *runtime, const covey_network *network);
covey_status covey_net_partition(covey_runtime *runtime, const covey_partition *partition);

/* Drops the partitions that have run out, and checks how much mail is held. */
covey_status covey_net_end_tick(covey_runtime *runtime);
/* Forgets everything, and frees it. */
void covey_net_clear(covey_runtime *runtime);

/* ---- passage.c ---- */

/* Takes what is lost or delayed out of the envelopes of one pile, which keep their order. Returns
 * them, perhaps moved, with `count` brought up to date; or NULL after a failure. */
covey_message *covey_net_filter(covey_context *context, covey_message *envelopes, size_t *count);

/* ---- parcel.c ---- */

/* Gives the soonest slot before `end`: the calendar's, or an empty one for a moment at which only
 * held mail is due. It must be handed back to the calendar. Sets the mesh's `arriving`, and adds
 * what delivering that will take to shard 0's mail_cost. */
bool covey_net_take_slot(covey_runtime *runtime, covey_moment end, covey_calendar_slot *slot);
/* Makes an envelope of each parcel that is arriving, in order, and hands it to `place`. */
void covey_net_release_due(covey_context *context,
                           void (*place)(covey_context *context, const covey_message *envelope));
/* Lets go of what arrived in the round that has just ended. */
void covey_net_end_round(covey_runtime *runtime);

/* ---- state.c ---- */

/* The hash's terms for the two lists, and for the mail that one shard holds. */
uint64_t covey_net_hash(const covey_runtime *runtime);
uint64_t covey_net_shard_hash(const covey_runtime *runtime, const covey_net_shard *net_shard);

/* A u32 latency, a u32 jitter, an f64 loss and u32 flags. */
void covey_put_conditions(covey_buffer *out, const covey_network *network);
void covey_get_conditions(covey_decoder *in, covey_network *network);

typedef struct covey_held_message {
    covey_moment due;
    uint64_t serial; /* of the round in which it met the network */
    covey_message message;
} covey_held_message;

/* Every held message, in an order that is right for each receiver and owes nothing to the threads.
 * False if there is no memory. Release the list with the runtime's allocator. */
bool covey_net_list_held(const covey_runtime *runtime, covey_held_message **list, size_t *count);
/* Holds a message again, after those that have been. False if there is no memory. */
bool covey_net_hold(covey_runtime *runtime, const covey_held_message *held);

#endif
