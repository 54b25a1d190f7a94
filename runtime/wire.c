#include "runtime/wire.h"

#include "runtime/socket.h"

#include <stdio.h>

static void **sender_of(covey_wire *wire, uint32_t shard)
{
    return &wire->sockets[shard];
}

static void **receiver_of(covey_wire *wire, uint32_t shard)
{
    return &wire->sockets[COVEY_MAX_THREADS + shard];
}

/* A shard's routing id is one byte, and ZeroMQ reserves those that begin with zero. */
static unsigned char routing_id(uint32_t shard)
{
    return (unsigned char)(shard + 1);
}

/* Binds a shard's receiver, and connects the other shards' senders to it. */
static bool join_shard(covey_wire *wire, uint32_t shard, uint32_t shards)
{
    char address[32];
    (void)snprintf(address, sizeof address, "inproc://shard-%u", shard);
    unsigned char id = routing_id(shard);
    bool joined = covey_socket_open(wire->context, receiver_of(wire, shard), ZMQ_DEALER) &&
                  covey_socket_bind(*receiver_of(wire, shard), address);
    for (uint32_t other = 0; joined && other < shards; other++) {
        void *sender = *sender_of(wire, other);
        joined = other == shard || (zmq_setsockopt(sender, ZMQ_CONNECT_ROUTING_ID, &id, 1) == 0 &&
                                    covey_socket_connect(sender, address));
    }
    return joined;
}

static bool open_sockets(covey_wire *wire, uint32_t shards)
{
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!covey_socket_open(wire->context, sender_of(wire, shard), ZMQ_ROUTER) ||
            !covey_socket_set(*sender_of(wire, shard), ZMQ_ROUTER_MANDATORY, 1))
            return false;
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!join_shard(wire, shard, shards))
            return false;
    return true;
}

covey_status covey_wire_open(covey_wire *wire, uint32_t shards, covey_error *error)
{
    covey_status status = covey_socket_context(&wire->context, 2 * shards, error);
    if (status == COVEY_OK && !open_sockets(wire, shards))
        return covey_socket_failure(error);
    return status;
}

void covey_wire_close(covey_wire *wire)
{
    covey_socket_context_end(wire->context, wire->sockets, COVEY_COUNT(wire->sockets));
}

bool covey_wire_send(covey_wire *wire, uint32_t from, uint32_t to, void *frame, size_t size)
{
    void *socket = *sender_of(wire, from);
    return covey_socket_address(socket, routing_id(to)) && covey_socket_send(socket, frame, size);
}

void *covey_wire_receive(covey_wire *wire, uint32_t shard, size_t *size)
{
    return covey_socket_receive(*receiver_of(wire, shard), false, size);
}
