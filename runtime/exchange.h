/* Moves envelopes between shards, a batch for each pair of shards and channel.
 *
 * A shard fills batches during one task and may ship them itself. Between tasks the calling thread
 * routes the channel, which tells each receiver what to expect, and the receivers collect in the
 * next task. A batch goes by wire if other threads ran either task, and is otherwise handed over.
 */
#ifndef COVEY_RUNTIME_EXCHANGE_H
#define COVEY_RUNTIME_EXCHANGE_H

#include "runtime/wire.h"

#include <stdalign.h>

/* The first three come in pairs, so that one can be filled while the other is read. */
enum {
    COVEY_CHANNEL_MAIL = 0,      /* sent by handlers */
    COVEY_CHANNEL_LATE_MAIL = 2, /* sent after them: in a service's steps, or by the runtime */
    COVEY_CHANNEL_NOTES = 4,     /* between the members of a service */
    COVEY_CHANNEL_ORDERS = 6,    /* for the clerk, at shard 0 */
    COVEY_CHANNELS = 7
};

/* The room of the first envelope is for the frame's header, and is included in the counts. */
typedef struct covey_outgoing {
    covey_message *frame;
    size_t count, capacity;
} covey_outgoing;

typedef struct covey_batch {
    const covey_message *envelopes;
    size_t count;
} covey_batch;

/* One shard's end of one channel. The sets have a bit for each shard. */
typedef struct covey_link {
    uint64_t filled, shipped;
    uint64_t expected, arrived;
    covey_outgoing *outgoing; /* by receiver */
    covey_batch *incoming;    /* by sender */
} covey_link;

typedef struct covey_port {
    alignas(64) covey_link links[COVEY_CHANNELS];
    uint64_t frames; /* received by wire */
} covey_port;

typedef struct covey_exchange {
    const covey_allocator *allocator;
    uint32_t shards;
    covey_port *ports;
    covey_wire wire;
} covey_exchange;

/* Close it even after a failure. */
covey_status covey_exchange_open(covey_exchange *exchange, const covey_allocator *allocator,
                                 uint32_t shards, covey_error *error);
void covey_exchange_close(covey_exchange *exchange);

/* Room for one more envelope to a shard, or NULL if there is no memory. */
static inline covey_message *covey_link_add(covey_link *link, const covey_allocator *allocator,
                                            uint32_t to)
{
    covey_outgoing *batch = &link->outgoing[to];
    if (batch->count >= batch->capacity &&
        !covey_reserve(allocator, &batch->frame, &batch->capacity, batch->count + 1,
                       sizeof *batch->frame))
        return NULL;
    link->filled |= (uint64_t)1 << to;
    return &batch->frame[batch->count++];
}

/* Puts a shard's finished batches on the wire. One that cannot be sent is missed when collected. */
void covey_exchange_ship(covey_exchange *exchange, uint32_t shard, uint32_t channel);

/* Closes the batches of `senders`, shipping any that are left if `by_wire`. Returns the receivers.
 */
uint64_t covey_exchange_route(covey_exchange *exchange, uint32_t channel, uint64_t senders,
                              bool by_wire);

/* Takes in what was routed to a shard, and sets `senders` to whose `incoming` batches to read. They
 * last until the channel is filled again. False if one is missing. */
bool covey_exchange_collect(covey_exchange *exchange, uint32_t shard, uint32_t channel,
                            uint64_t *senders);

/* Drops everything under way. */
void covey_exchange_clear(covey_exchange *exchange);

#endif
