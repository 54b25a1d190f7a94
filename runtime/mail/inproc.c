/* Wraps libzmq, and connects the shards to one another. */
#include "runtime/mail/inproc.h"

#include <covey/system.h>

#include <errno.h>
#include <stdio.h>

#include "runtime/base/os.h"

/* A signal interrupts a call now and then, but after a fork every call is interrupted, so the
 * retries must end. */
#define RETRIES 1000
/* A context needs descriptors for its mailbox, and for its reaper's mailbox and poller. This leaves
 * some to spare. */
#define CONTEXT_DESCRIPTORS 6
#define RESERVE_SIZE ((size_t)2 << 20)

/* ---- Contexts and sockets ---- */

static bool should_retry(int result, int *tries)
{
    return result < 0 && zmq_errno() == EINTR && ++*tries < RETRIES;
}

#define RETRYING(result, call)                                                                     \
    for (int tries = 0; should_retry((result) = (call), &tries);)                                  \
    continue

covey_status covey_socket_failure(covey_error *error)
{
    return covey_error_set(
        error, COVEY_ERROR_SYSTEM,
        "the sockets between threads failed (%s); one thread needs none, except in real time",
        zmq_strerror(zmq_errno()));
}

covey_status covey_zmq_context_open(covey_zmq_context *zmq, uint32_t sockets, covey_error *error)
{
    void *reserve = covey_os_map(RESERVE_SIZE);
    if (!reserve)
        return covey_error_set(error, COVEY_ERROR_MEMORY, "out of memory");
    *zmq = (covey_zmq_context){.reserve = reserve, .process = covey_process_id()};
    /* Even with no I/O threads, libzmq starts one to reap closed sockets. */
    covey_status status = covey_check_room(1, sockets + CONTEXT_DESCRIPTORS, error);
    if (status != COVEY_OK)
        return status;
    zmq->context = zmq_ctx_new();
    if (!zmq->context || zmq_ctx_set(zmq->context, ZMQ_IO_THREADS, 0) != 0 ||
        zmq_ctx_set(zmq->context, ZMQ_BLOCKY, 0) != 0)
        return covey_socket_failure(error);
    return COVEY_OK;
}

bool covey_zmq_context_is_inherited(const covey_zmq_context *zmq)
{
    return zmq->context && zmq->process != covey_process_id();
}

static void free_reserve(covey_zmq_context *zmq)
{
    covey_os_unmap(zmq->reserve, RESERVE_SIZE);
    zmq->reserve = NULL;
}

void covey_zmq_context_shut_down(covey_zmq_context *zmq)
{
    free_reserve(zmq);
    if (zmq->context && !covey_zmq_context_is_inherited(zmq))
        zmq_ctx_shutdown(zmq->context);
}

void covey_zmq_context_close(covey_zmq_context *zmq, void *const *sockets, size_t count)
{
    free_reserve(zmq);
    if (!zmq->context || covey_zmq_context_is_inherited(zmq))
        return;
    for (size_t i = 0; i < count; i++)
        if (sockets[i])
            zmq_close(sockets[i]);
    int result;
    RETRYING(result, zmq_ctx_term(zmq->context));
}

static bool set_option(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

bool covey_socket_open(void *context, void **socket, int type)
{
    *socket = zmq_socket(context, type);
    return *socket && set_option(*socket, ZMQ_LINGER, 0) && set_option(*socket, ZMQ_SNDHWM, 0) &&
           set_option(*socket, ZMQ_RCVHWM, 0);
}

bool covey_socket_bind(void *socket, const char *address)
{
    int result;
    RETRYING(result, zmq_bind(socket, address));
    return result == 0;
}

bool covey_socket_connect(void *socket, const char *address)
{
    int result;
    RETRYING(result, zmq_connect(socket, address));
    return result == 0;
}

bool covey_socket_send(void *socket, void *frame, size_t size)
{
    /* A message with no function to free it is only a pointer, so nothing is copied or
     * allocated. */
    zmq_msg_t message;
    zmq_msg_init_data(&message, frame, size, NULL, NULL);
    int result;
    RETRYING(result, zmq_msg_send(&message, socket, ZMQ_DONTWAIT));
    if (result < 0)
        zmq_msg_close(&message);
    return result >= 0;
}

/* Waits for a subscription to arrive, and discards it. */
static bool await_subscription(void *socket)
{
    unsigned char bytes[2];
    int result;
    RETRYING(result, zmq_recv(socket, bytes, sizeof bytes, 0));
    return result >= 0;
}

void *covey_socket_receive(void *socket, bool wait, size_t *size)
{
    zmq_msg_t message;
    zmq_msg_init(&message);
    int result;
    RETRYING(result, zmq_msg_recv(&message, socket, wait ? 0 : ZMQ_DONTWAIT));
    void *frame = result < 0 ? NULL : zmq_msg_data(&message);
    *size = zmq_msg_size(&message);
    zmq_msg_close(&message);
    return frame;
}

/* ---- The sockets between shards ---- */

static void **sender_of(covey_inproc *inproc, uint32_t shard)
{
    return &inproc->sockets[shard];
}

static void **receiver_of(covey_inproc *inproc, uint32_t shard)
{
    return &inproc->sockets[COVEY_MAX_THREADS + shard];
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
static bool subscribe(covey_inproc *inproc, uint32_t shard, uint32_t shards)
{
    void **receiver = receiver_of(inproc, shard);
    unsigned char topic = (unsigned char)shard;
    bool joined = covey_socket_open(inproc->zmq.context, receiver, ZMQ_SUB) &&
                  zmq_setsockopt(*receiver, ZMQ_SUBSCRIBE, &topic, 1) == 0;
    for (uint32_t other = 0; joined && other < shards; other++)
        joined = other == shard || (attach(*receiver, other, covey_socket_connect) &&
                                    await_subscription(*sender_of(inproc, other)));
    return joined;
}

static bool open_sockets(covey_inproc *inproc, uint32_t shards)
{
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!covey_socket_open(inproc->zmq.context, sender_of(inproc, shard), ZMQ_XPUB) ||
            !attach(*sender_of(inproc, shard), shard, covey_socket_bind))
            return false;
    for (uint32_t shard = 0; shard < shards; shard++)
        if (!subscribe(inproc, shard, shards))
            return false;
    return true;
}

covey_status covey_inproc_open(covey_inproc *inproc, uint32_t shards, covey_error *error)
{
    covey_status status = covey_zmq_context_open(&inproc->zmq, 2 * shards, error);
    if (status == COVEY_OK && !open_sockets(inproc, shards))
        return covey_socket_failure(error);
    return status;
}

void covey_inproc_close(covey_inproc *inproc)
{
    covey_zmq_context_close(&inproc->zmq, inproc->sockets, COVEY_COUNT(inproc->sockets));
}

bool covey_inproc_send(covey_inproc *inproc, uint32_t from, uint32_t to, void *frame, size_t size)
{
    *(unsigned char *)frame = (unsigned char)to;
    return covey_socket_send(*sender_of(inproc, from), frame, size);
}

void *covey_inproc_receive(covey_inproc *inproc, uint32_t shard, size_t *size)
{
    return covey_socket_receive(*receiver_of(inproc, shard), false, size);
}
