#include "runtime/mail/inproc.h"

#include <stdio.h>

static void **sender_of(covey_wire *wire, uint32_t shard)
{
    return &wire->sockets[shard];
}

static void **receiver_of(covey_wire *wire, uint32_t shard)
{
    return &wire->sockets[COVEY_MAX_THREADS + shard];
}

static bool join(void *socket, uint32_t sender, bool (*how)(void *socket, const char *address))
{
    char address[32];
    (void)snprintf(address, sizeof address, "inproc://shard-%u", sender);
    return how(socket, address);
}

/* Subscribes a shard's receiver to its own number, at each of the other shards' senders. A sender
 * drops what is published before it has seen the subscription, so that is waited for. */
static bool subscribe(covey_wire *wire, uint32_t shard, uint32_t shards)
{
    void **receiver = receiver_of(wire, shard);
    unsigned char topic = (unsigned char)shard;
    bool joined = covey_socket_open(wire->board.context, receiver, ZMQ_SUB) &&
                  zmq_setsockopt(*receiver, ZMQ_SUBSCRIBE, &topic, 1) == 0;
    for (uint32_t other = 0; joined && other < shards; other++)
        joined = other == shard || (join(*receiver, other, covey_socket_connect) &&
                                    covey_socket_skip(*sender_of(wire, other)));
    return joined;
}

static bool open_sockets(covey_wire *wire, uint32_t shards)
{
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!covey_socket_open(wire->board.context, sender_of(wire, shard), ZMQ_XPUB) ||
            !join(*sender_of(wire, shard), shard, covey_socket_bind))
            return false;
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!subscribe(wire, shard, shards))
            return false;
    return true;
}

covey_status covey_wire_open(covey_wire *wire, uint32_t shards, covey_error *error)
{
    covey_status status = covey_socket_context(&wire->board, 2 * shards, error);
    if (status == COVEY_OK && !open_sockets(wire, shards))
        return covey_socket_failure(error);
    return status;
}

void covey_wire_close(covey_wire *wire)
{
    covey_socket_context_end(&wire->board, wire->sockets, COVEY_COUNT(wire->sockets));
}

bool covey_wire_send(covey_wire *wire, uint32_t from, uint32_t to, void *frame, size_t size)
{
    *(unsigned char *)frame = (unsigned char)to;
    return covey_socket_send(*sender_of(wire, from), frame, size);
}

void *covey_wire_receive(covey_wire *wire, uint32_t shard, size_t *size)
{
    return covey_socket_receive(*receiver_of(wire, shard), false, size);
}
