/* ZeroMQ inproc sockets, which carry frames between threads without copying them. */
#ifndef COVEY_RUNTIME_MAIL_INPROC_H
#define COVEY_RUNTIME_MAIL_INPROC_H

#include <covey/base.h>
#include <covey/runtime.h>

#include <zmq.h>

/* ---- Contexts and sockets ----
 *
 * These wrap libzmq so that it is safe inside a library: the context is private, and interrupted
 * calls are retried. */

/* It starts as zeros. */
typedef struct covey_zmq_context {
    void *context;
    void *reserve; /* freed before closing, since libzmq aborts if it has no memory then */
    int64_t process;
} covey_zmq_context;

/* Opens a context for that many inproc sockets, which is at most twice COVEY_MAX_THREADS. */
covey_status covey_zmq_context_open(covey_zmq_context *zmq, uint32_t sockets, covey_error *error);
/* Returns true in the child of a fork(), which shares the descriptors but has none of the
 * threads. */
bool covey_zmq_context_is_inherited(const covey_zmq_context *zmq);
/* Ends every wait on the context's sockets, now and later. */
void covey_zmq_context_shut_down(covey_zmq_context *zmq);
/* Closes the sockets that are not NULL, and then the context. An inherited context is left
 * alone. */
void covey_zmq_context_close(covey_zmq_context *zmq, void *const *sockets, size_t count);
/* Sets the error for a socket function below that has failed. */
covey_status covey_socket_failure(covey_error *error);

/* Opens a socket with no high-water mark, so that nothing is dropped. The runtime's own limits
 * bound the mail. `*socket` must be closed even if this fails. */
bool covey_socket_open(void *context, void **socket, int type);
bool covey_socket_bind(void *socket, const char *address);
bool covey_socket_connect(void *socket, const char *address);

/* The frame is not copied, so the sender must leave it alone until it has been used. */
bool covey_socket_send(void *socket, void *frame, size_t size);
/* Returns the next frame, or NULL. */
void *covey_socket_receive(void *socket, bool wait, size_t *size);

/* ---- The sockets that join every shard to every other ----
 *
 * Each shard has an XPUB socket for sending and a SUB for receiving, so the number of descriptors
 * grows with the threads and not with their square. Both belong to whichever thread is running the
 * shard. A ROUTER would work too, but creating one calls rand(), and so disturbs the host. */

typedef struct covey_inproc {
    covey_zmq_context zmq;
    void *sockets[2 * COVEY_MAX_THREADS]; /* the senders, then the receivers */
} covey_inproc;

/* `inproc` starts as zeros, and must be closed even if this fails. */
covey_status covey_inproc_open(covey_inproc *inproc, uint32_t shards, covey_error *error);
void covey_inproc_close(covey_inproc *inproc);

/* Sends a frame without copying it. Its first byte is overwritten with the topic, which names the
 * receiver. */
bool covey_inproc_send(covey_inproc *inproc, uint32_t from, uint32_t to, void *frame, size_t size);
/* Returns the next frame for a shard, or NULL. It never waits. */
void *covey_inproc_receive(covey_inproc *inproc, uint32_t shard, size_t *size);

#endif
