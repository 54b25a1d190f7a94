/* Allocates the batches between shards, and ships them as frames. */
#include "runtime/mail/exchange.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdio.h>

#include "runtime/base/base.h"

/* Batches grow in large steps only with this many shards or fewer. There is a batch for each pair
 * of shards, so with more the unused room would add up. */
#define FEW_SHARDS 4

/* A frame may be received while its sender's task is still running. The label is stored with
 * release and loaded with acquire, because a race detector cannot see libzmq's own ordering. */
typedef struct frame_header {
    unsigned char topic; /* the receiver, which subscribes to its own number */
    atomic_uint label;   /* channel * COVEY_MAX_THREADS + sender */
} frame_header;

static_assert(sizeof(frame_header) <= sizeof(covey_message), "a header replaces one envelope");

/* ---- The sockets that join every shard to every other ----
 *
 * Each shard has an XPUB socket for sending and a SUB for receiving, so the number of descriptors
 * grows with the threads and not with their square. Both belong to whichever thread is running the
 * shard. A ROUTER would work too, but creating one calls rand(), and so disturbs the host. */

static void **sender_of(covey_exchange *exchange, uint32_t shard)
{
    return &exchange->sockets[shard];
}

static void **receiver_of(covey_exchange *exchange, uint32_t shard)
{
    return &exchange->sockets[COVEY_MAX_THREADS + shard];
}

/* Binds or connects a socket to the address of a sending shard. */
static bool attach(void *socket, uint32_t sender, bool (*how)(void *socket, const char *address))
{
    char address[32];
    (void)snprintf(address, sizeof address, "inproc://shard-%u", sender);
    return how(socket, address);
}

/* Subscribes a shard's receiver to its own number, at each of the other shards' senders. A sender
 * drops whatever is published before it has seen the subscription, so this waits until it has. */
static bool subscribe(covey_exchange *exchange, uint32_t shard)
{
    void **receiver = receiver_of(exchange, shard);
    unsigned char topic = (unsigned char)shard;
    bool joined = covey_socket_open(exchange->zmq.context, receiver, ZMQ_SUB) &&
                  zmq_setsockopt(*receiver, ZMQ_SUBSCRIBE, &topic, 1) == 0;
    for (uint32_t other = 0; joined && other < exchange->shards; other++)
        joined = other == shard || (attach(*receiver, other, covey_socket_connect) &&
                                    covey_socket_await_subscription(*sender_of(exchange, other)));
    return joined;
}

static bool open_sockets(covey_exchange *exchange)
{
    for (uint32_t shard = 0; shard < exchange->shards; shard++)
        if (!covey_socket_open(exchange->zmq.context, sender_of(exchange, shard), ZMQ_XPUB) ||
            !attach(*sender_of(exchange, shard), shard, covey_socket_bind))
            return false;
    for (uint32_t shard = 0; shard < exchange->shards; shard++)
        if (!subscribe(exchange, shard))
            return false;
    return true;
}

/* ---- Batches ---- */

static bool init_endpoint(covey_endpoint *endpoint, const covey_allocator *allocator,
                          uint32_t shards)
{
    endpoint->outgoing = covey_allocate_zeroed(allocator, shards, sizeof *endpoint->outgoing);
    endpoint->incoming = covey_allocate_zeroed(allocator, shards, sizeof *endpoint->incoming);
    return endpoint->outgoing && endpoint->incoming;
}

covey_status covey_exchange_open(covey_exchange *exchange, const covey_allocator *allocator,
                                 uint32_t shards, covey_error *error)
{
    *exchange = (covey_exchange){.allocator = allocator, .shards = shards};
    exchange->ports = covey_allocate_zeroed(allocator, shards, sizeof *exchange->ports);
    bool opened = exchange->ports;
    for (uint32_t shard = 0; opened && shard < shards; shard++)
        for (uint32_t channel = 0; opened && channel < COVEY_CHANNELS; channel++)
            opened = init_endpoint(&exchange->ports[shard].endpoints[channel], allocator, shards);
    if (!opened)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    if (shards == 1)
        return COVEY_OK;
    covey_status status = covey_zmq_context_open(&exchange->zmq, 2 * shards, error);
    if (status == COVEY_OK && !open_sockets(exchange))
        return covey_socket_failure(error);
    return status;
}

void covey_exchange_close(covey_exchange *exchange)
{
    covey_zmq_context_close(&exchange->zmq, exchange->sockets, COVEY_COUNT(exchange->sockets));
    for (uint32_t shard = 0; exchange->ports && shard < exchange->shards; shard++) {
        for (uint32_t channel = 0; channel < COVEY_CHANNELS; channel++) {
            covey_endpoint *endpoint = &exchange->ports[shard].endpoints[channel];
            for (uint32_t to = 0; endpoint->outgoing && to < exchange->shards; to++)
                covey_release(exchange->allocator, endpoint->outgoing[to].frame);
            covey_release(exchange->allocator, endpoint->outgoing);
            covey_release(exchange->allocator, endpoint->incoming);
        }
    }
    covey_release(exchange->allocator, exchange->ports);
}

bool covey_endpoint_grow(covey_endpoint *endpoint, const covey_exchange *exchange, uint32_t to)
{
    covey_outgoing *batch = &endpoint->outgoing[to];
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
    covey_endpoint *endpoint = &exchange->ports[shard].endpoints[channel];
    uint64_t receivers = endpoint->filled & ~endpoint->shipped & ~((uint64_t)1 << shard);
    endpoint->shipped |= receivers;
    while (receivers) {
        uint32_t to = covey_pop_lowest_bit(&receivers);
        covey_outgoing *batch = &endpoint->outgoing[to];
        frame_header *header = (void *)batch->frame;
        atomic_store_explicit(&header->label, channel * COVEY_MAX_THREADS + shard,
                              memory_order_release);
        batch->shipped = (size_t)(batch->next - batch->frame);
        batch->next = batch->frame + 1;
        header->topic = (unsigned char)to;
        covey_socket_send(*sender_of(exchange, shard), header,
                          batch->shipped * sizeof *batch->frame);
    }
}

uint64_t covey_exchange_route(covey_exchange *exchange, uint32_t channel, uint64_t senders,
                              bool by_socket)
{
    uint64_t receivers = 0;
    while (senders)
        receivers |=
            covey_exchange_route_one(exchange, channel, covey_pop_lowest_bit(&senders), by_socket);
    return receivers;
}

/* Receives the next frame and records it under its own channel, which may not be the one that is
 * being collected. */
static bool receive_frame(covey_exchange *exchange, uint32_t shard)
{
    size_t size;
    void *frame = covey_socket_receive(*receiver_of(exchange, shard), false, &size);
    if (!frame)
        return false;
    frame_header *header = frame;
    uint32_t label = atomic_load_explicit(&header->label, memory_order_acquire);
    covey_port *port = &exchange->ports[shard];
    covey_endpoint *endpoint = &port->endpoints[label / COVEY_MAX_THREADS];
    uint32_t sender = label % COVEY_MAX_THREADS;
    endpoint->incoming[sender] =
        (covey_batch){(const covey_message *)frame + 1, size / sizeof(covey_message) - 1};
    endpoint->arrived |= (uint64_t)1 << sender;
    port->frames++;
    return true;
}

bool covey_exchange_receive_frames(covey_exchange *exchange, uint32_t shard, uint32_t channel)
{
    covey_endpoint *endpoint = &exchange->ports[shard].endpoints[channel];
    bool complete = true;
    while (complete && (endpoint->expected & ~endpoint->arrived))
        complete = receive_frame(exchange, shard);
    endpoint->expected = 0;
    return complete;
}

void covey_exchange_reset(covey_exchange *exchange)
{
    for (uint32_t shard = 0; shard < exchange->shards; shard++) {
        size_t size;
        while (exchange->shards > 1 &&
               covey_socket_receive(*receiver_of(exchange, shard), false, &size))
            continue;
        for (uint32_t channel = 0; channel < COVEY_CHANNELS; channel++) {
            covey_endpoint *endpoint = &exchange->ports[shard].endpoints[channel];
            while (endpoint->filled) {
                covey_outgoing *batch =
                    &endpoint->outgoing[covey_pop_lowest_bit(&endpoint->filled)];
                batch->next = batch->frame + 1;
            }
            endpoint->shipped = endpoint->expected = endpoint->arrived = 0;
        }
    }
}
