#include "runtime/exchange.h"

#include "runtime/id.h"

#include <assert.h>
#include <stdatomic.h>

/* A frame may be taken in while its sender's task is still running. The label is stored with
 * release and loaded with acquire, since a race detector cannot see libzmq's own ordering. */
typedef struct frame_header {
    atomic_uint label; /* channel * COVEY_MAX_THREADS + sender */
} frame_header;

static_assert(sizeof(frame_header) <= sizeof(covey_message), "a header replaces one envelope");

static bool open_link(covey_link *link, const covey_allocator *allocator, uint32_t shards)
{
    link->outgoing = covey_allocate_zeroed(allocator, shards, sizeof *link->outgoing);
    link->incoming = covey_allocate_zeroed(allocator, shards, sizeof *link->incoming);
    for (uint32_t to = 0; link->outgoing && to < shards; to++)
        link->outgoing[to].count = 1;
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
        covey_wire_send(&exchange->wire, shard, to, header, batch->count * sizeof *batch->frame);
    }
}

static void arrive(covey_link *link, uint32_t sender, const covey_message *frame, size_t count)
{
    link->incoming[sender] = (covey_batch){frame + 1, count - 1};
    link->arrived |= (uint64_t)1 << sender;
}

uint64_t covey_exchange_route(covey_exchange *exchange, uint32_t channel, uint64_t senders,
                              bool by_wire)
{
    uint64_t all_receivers = 0;
    while (senders) {
        uint32_t sender = covey_take_lowest(&senders);
        covey_link *link = &exchange->ports[sender].links[channel];
        if (!link->filled)
            continue;
        if (by_wire)
            covey_exchange_ship(exchange, sender, channel);
        all_receivers |= link->filled;
        while (link->filled) {
            uint32_t to = covey_take_lowest(&link->filled);
            covey_link *far_end = &exchange->ports[to].links[channel];
            far_end->expected |= (uint64_t)1 << sender;
            if (!((link->shipped >> to) & 1))
                arrive(far_end, sender, link->outgoing[to].frame, link->outgoing[to].count);
            link->outgoing[to].count = 1;
        }
        link->shipped = 0;
    }
    return all_receivers;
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
    arrive(&port->links[label / COVEY_MAX_THREADS], label % COVEY_MAX_THREADS, frame,
           size / sizeof(covey_message));
    port->frames++;
    return true;
}

bool covey_exchange_collect(covey_exchange *exchange, uint32_t shard, uint32_t channel,
                            uint64_t *senders)
{
    covey_link *link = &exchange->ports[shard].links[channel];
    bool complete = true;
    while (complete && (link->expected & ~link->arrived))
        complete = take_frame(exchange, shard);
    *senders = link->arrived;
    link->expected = link->arrived = 0;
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
            link->filled = link->shipped = link->expected = link->arrived = 0;
            for (uint32_t to = 0; to < exchange->shards; to++)
                link->outgoing[to].count = 1;
        }
    }
}
