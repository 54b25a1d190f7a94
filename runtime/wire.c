#include "runtime/wire.h"

#include <errno.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <zmq.h>

/* A signal interrupts a call now and then, but after a fork every call is interrupted for ever. */
#define RETRIES 1000
/* The context's own: its mailbox, and its reaper's mailbox and poller, with some to spare. */
#define CONTEXT_DESCRIPTORS 6

static bool should_retry(int result, int *tries)
{
    return result < 0 && zmq_errno() == EINTR && ++*tries < RETRIES;
}

#define RETRYING(result, call)                                                                     \
    for (int tries = 0; should_retry((result) = (call), &tries);)                                  \
    continue

/* libzmq aborts if descriptors run out at the wrong moment, so see first that there are enough. */
static bool has_descriptors(uint32_t needed)
{
    int held[2 * COVEY_MAX_THREADS + CONTEXT_DESCRIPTORS];
    uint32_t count = 0;
    while (count < needed && (held[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    for (uint32_t i = 0; i < count; i++)
        close(held[i]);
    return count == needed;
}

/* A shard's routing id is one byte, and ZeroMQ reserves those that begin with zero. */
static unsigned char routing_id(uint32_t shard)
{
    return (unsigned char)(shard + 1);
}

static bool set_option(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

/* With no high-water mark nothing is dropped; the runtime's own limit bounds the mail. */
static bool open_socket(covey_wire *wire, void **socket, int type)
{
    *socket = zmq_socket(wire->context, type);
    return *socket && set_option(*socket, ZMQ_LINGER, 0) && set_option(*socket, ZMQ_SNDHWM, 0) &&
           set_option(*socket, ZMQ_RCVHWM, 0);
}

/* Binds a shard's receiver, and connects the other shards' senders to it. */
static bool join_shard(covey_wire *wire, uint32_t shard, uint32_t shards)
{
    char address[32];
    (void)snprintf(address, sizeof address, "inproc://shard-%u", shard);
    unsigned char id = routing_id(shard);
    if (!open_socket(wire, &wire->receivers[shard], ZMQ_DEALER))
        return false;
    int result;
    RETRYING(result, zmq_bind(wire->receivers[shard], address));
    for (uint32_t other = 0; other < shards && result == 0; other++) {
        if (other == shard)
            continue;
        if (zmq_setsockopt(wire->senders[other], ZMQ_CONNECT_ROUTING_ID, &id, 1) != 0)
            return false;
        RETRYING(result, zmq_connect(wire->senders[other], address));
    }
    return result == 0;
}

static bool open_sockets(covey_wire *wire, uint32_t shards)
{
    wire->context = zmq_ctx_new();
    if (!wire->context || zmq_ctx_set(wire->context, ZMQ_IO_THREADS, 0) != 0 ||
        zmq_ctx_set(wire->context, ZMQ_BLOCKY, 0) != 0)
        return false;
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!open_socket(wire, &wire->senders[shard], ZMQ_ROUTER) ||
            !set_option(wire->senders[shard], ZMQ_ROUTER_MANDATORY, 1))
            return false;
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!join_shard(wire, shard, shards))
            return false;
    return true;
}

covey_status covey_wire_open(covey_wire *wire, uint32_t shards, covey_error *error)
{
    uint32_t needed = 2 * shards + CONTEXT_DESCRIPTORS;
    if (!has_descriptors(needed))
        return covey_error_set(error, COVEY_ERROR_SYSTEM,
                               "%u threads need %u more file descriptors than are in use; raise "
                               "the limit (ulimit -n) or ask for fewer threads",
                               shards, needed);
    if (open_sockets(wire, shards))
        return COVEY_OK;
    covey_error_set(error, COVEY_ERROR_SYSTEM,
                    "cannot open the sockets between threads (%s); one thread needs none",
                    zmq_strerror(zmq_errno()));
    covey_wire_close(wire);
    return COVEY_ERROR_SYSTEM;
}

void covey_wire_close(covey_wire *wire)
{
    if (!wire->context)
        return;
    for (uint32_t shard = 0; shard < COVEY_MAX_THREADS; shard++) {
        if (wire->senders[shard])
            zmq_close(wire->senders[shard]);
        if (wire->receivers[shard])
            zmq_close(wire->receivers[shard]);
    }
    int result;
    RETRYING(result, zmq_ctx_term(wire->context));
    *wire = (covey_wire){0};
}

bool covey_wire_send(covey_wire *wire, uint32_t from, uint32_t to, void *frame, size_t size)
{
    unsigned char id = routing_id(to);
    int result;
    RETRYING(result, zmq_send(wire->senders[from], &id, 1, ZMQ_SNDMORE | ZMQ_DONTWAIT));
    if (result < 0)
        return false;
    /* With no function to free it, a message is only a pointer: no copy and no allocation. */
    zmq_msg_t message;
    zmq_msg_init_data(&message, frame, size, NULL, NULL);
    RETRYING(result, zmq_msg_send(&message, wire->senders[from], ZMQ_DONTWAIT));
    if (result < 0)
        zmq_msg_close(&message);
    return result >= 0;
}

void *covey_wire_receive(covey_wire *wire, uint32_t shard, size_t *size)
{
    zmq_msg_t message;
    zmq_msg_init(&message);
    int result;
    RETRYING(result, zmq_msg_recv(&message, wire->receivers[shard], ZMQ_DONTWAIT));
    void *frame = result < 0 ? NULL : zmq_msg_data(&message);
    *size = zmq_msg_size(&message);
    zmq_msg_close(&message);
    return frame;
}
