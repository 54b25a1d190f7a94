#include "runtime/mail/exchange.h"

#include "runtime/base/base.h"

#include <assert.h>
#include <stdatomic.h>

/* There is a batch for each pair of shards, so with more than this their slack would add up. */
#define FEW_SHARDS 4

/* A frame may be taken in while its sender's task is still running. The label is stored with
 * release and loaded with acquire, since a race detector cannot see libzmq's own ordering. */
typedef struct frame_header {
    unsigned char topic; /* the wire's */
    atomic_uint label;   /* channel * COVEY_MAX_THREADS + sender */
} frame_header;

static_assert(sizeof(frame_header) <= sizeof(covey_message), "a header replaces one envelope");

static bool open_link(covey_link *link, const covey_allocator *allocator, uint32_t shards)
{
    link->outgoing = covey_allocate_zeroed(allocator, shards, sizeof *link->outgoing);
    link->incoming = covey_allocate_zeroed(allocator, shards, sizeof *link->incoming);
    return link->outgoing && link->incoming;
}

covey_status covey_exchange_open(covey_exchange *exchange, const covey_allocator *allocator,
                                 uint32_t shards, covey_error *error)
{
    *exchange = (covey_exchange){.allocator = allocator, .shards = shards};
    exchange->ports = covey_allocate_zeroed(allocator, shards, sizeof *exchange->ports);
    bool opened = exchange->ports;
    for (uint32_t shard = 0; opened && shard < shards; shard++)
        for (uint32_t channel = 0; opened && channel < COVEY_CHANNELS; channel++)
            opened = open_link(&exchange->ports[shard].links[channel], allocator, shards);
    if (!opened)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    return shards > 1 ? covey_wire_open(&exchange->wire, shards, error) : COVEY_OK;
}

void covey_exchange_close(covey_exchange *exchange)
{
    covey_wire_close(&exchange->wire);
    for (uint32_t shard = 0; exchange->ports && shard < exchange->shards; shard++) {
        for (uint32_t channel = 0; channel < COVEY_CHANNELS; channel++) {
            covey_link *link = &exchange->ports[shard].links[channel];
            for (uint32_t to = 0; link->outgoing && to < exchange->shards; to++)
                covey_release(exchange->allocator, link->outgoing[to].frame);
            covey_release(exchange->allocator, link->outgoing);
            covey_release(exchange->allocator, link->incoming);
        }
    }
    covey_release(exchange->allocator, exchange->ports);
}

bool covey_link_grow(covey_link *link, const covey_exchange *exchange, uint32_t to)
{
    covey_outgoing *batch = &link->outgoing[to];
    size_t length = batch->frame ? (size_t)(batch->next - batch->frame) : 1;
    size_t capacity = batch->frame ? length : 0;
    if (!(exchange->shards <= FEW_SHARDS ? covey_reserve_ahead : covey_reserve)(
            exchange->allocator, &batch->frame, &capacity, length + 1, sizeof *batch->frame))
        return false;
    batch->next = batch->frame + length;
    batch->end = batch->frame + capacity;
    return true;
}

void covey_exchange_ship(covey_exchange *exchange, uint32_t shard, uint32_t channel)
{
    covey_link *link = &exchange->ports[shard].links[channel];
    uint64_t receivers = link->filled & ~link->shipped & ~((uint64_t)1 << shard);
    link->shipped |= receivers;
    while (receivers) {
        uint32_t to = covey_take_lowest(&receivers);
        covey_outgoing *batch = &link->outgoing[to];
        frame_header *header = (void *)batch->frame;
        atomic_store_explicit(&header->label, channel * COVEY_MAX_THREADS + shard,
                              memory_order_release);
        batch->shipped = (size_t)(batch->next - batch->frame);
        batch->next = batch->frame + 1;
        covey_wire_send(&exchange->wire, shard, to, header, batch->shipped * sizeof *batch->frame);
    }
}

uint64_t covey_exchange_route(covey_exchange *exchange, uint32_t channel, uint64_t senders,
                              bool by_wire)
{
    uint64_t receivers = 0;
    while (senders)
        receivers |=
            covey_exchange_route_one(exchange, channel, covey_take_lowest(&senders), by_wire);
    return receivers;
}

/* Files the next frame under its own channel, which may not be the one that is being collected. */
static bool take_frame(covey_exchange *exchange, uint32_t shard)
{
    size_t size;
    void *frame = covey_wire_receive(&exchange->wire, shard, &size);
    if (!frame)
        return false;
    frame_header *header = frame;
    uint32_t label = atomic_load_explicit(&header->label, memory_order_acquire);
    covey_port *port = &exchange->ports[shard];
    covey_link *link = &port->links[label / COVEY_MAX_THREADS];
    uint32_t sender = label % COVEY_MAX_THREADS;
    link->incoming[sender] =
        (covey_batch){(const covey_message *)frame + 1, size / sizeof(covey_message) - 1};
    link->arrived |= (uint64_t)1 << sender;
    port->frames++;
    return true;
}

bool covey_exchange_take_frames(covey_exchange *exchange, uint32_t shard, uint32_t channel)
{
    covey_link *link = &exchange->ports[shard].links[channel];
    bool complete = true;
    while (complete && (link->expected & ~link->arrived))
        complete = take_frame(exchange, shard);
    link->expected = 0;
    return complete;
}

void covey_exchange_clear(covey_exchange *exchange)
{
    for (uint32_t shard = 0; shard < exchange->shards; shard++) {
        size_t size;
        while (exchange->shards > 1 && covey_wire_receive(&exchange->wire, shard, &size))
            continue;
        for (uint32_t channel = 0; channel < COVEY_CHANNELS; channel++) {
            covey_link *link = &exchange->ports[shard].links[channel];
            while (link->filled) {
                covey_outgoing *batch = &link->outgoing[covey_take_lowest(&link->filled)];
                batch->next = batch->frame + 1;
            }
            link->shipped = link->expected = link->arrived = 0;
        }
    }
}
