/* ZeroMQ inproc sockets that join every shard to every other, and carry frames without copying.
 *
 * Each shard has an XPUB for sending and a SUB for receiving, so descriptors grow with the threads
 * and not with their square. They belong to whichever thread is running the shard. A ROUTER would
 * do too, but making one draws from rand(), which is the host's. */
#ifndef COVEY_RUNTIME_MAIL_INPROC_H
#define COVEY_RUNTIME_MAIL_INPROC_H

#include <covey/base.h>
#include <covey/runtime.h>

#include <zmq.h>

/* libzmq with its traps covered: private contexts, interrupted calls and frames that are not
 * copied. */

/* Starts as zeros. */
typedef struct covey_zmq_context {
    void *context;
    void *ballast; /* memory to give back before closing, for which libzmq needs some, or aborts */
    int64_t process;
} covey_zmq_context;

/* A context for that many inproc sockets, at most twice COVEY_MAX_THREADS. */
covey_status covey_zmq_context_open(covey_zmq_context *board, uint32_t sockets, covey_error *error);
/* True in the child of a fork(), which has none of the threads and shares the descriptors. */
bool covey_zmq_context_is_inherited(const covey_zmq_context *board);
/* Ends every wait on its sockets, now and later. */
void covey_zmq_context_shut_down(covey_zmq_context *board);
/* Closes the sockets that are not NULL, and then the context. One that is inherited is left. */
void covey_zmq_context_close(covey_zmq_context *board, void *const *sockets, size_t count);
/* The error to give when one of the next four has returned false. */
covey_status covey_socket_failure(covey_error *error);

/* With no high-water mark nothing is dropped; the runtime's own limits bound the mail. `*socket`
 * is to be closed even after a failure. */
bool covey_socket_open(void *context, void **socket, int type);
bool covey_socket_set(void *socket, int option, int value);
bool covey_socket_bind(void *socket, const char *address);
bool covey_socket_connect(void *socket, const char *address);

/* The bytes stay the sender's, who must leave them alone until they have been used. */
bool covey_socket_send(void *socket, void *frame, size_t size);
/* Waits for a subscription, and passes over it. */
bool covey_socket_skip(void *socket);
/* The next frame, or NULL. */
void *covey_socket_receive(void *socket, bool wait, size_t *size);

/* Starts as zeros, which is closed. */
typedef struct covey_inproc {
    covey_zmq_context board;
    void *sockets[2 * COVEY_MAX_THREADS]; /* the senders, then the receivers */
} covey_inproc;

/* Close it even after a failure. */
covey_status covey_inproc_open(covey_inproc *inproc, uint32_t shards, covey_error *error);
void covey_inproc_close(covey_inproc *inproc);

/* The bytes stay the sender's, who must leave them alone until they have been used. The first is
 * overwritten with the topic, which names the receiver. */
bool covey_inproc_send(covey_inproc *inproc, uint32_t from, uint32_t to, void *frame, size_t size);
/* The next frame for a shard, or NULL. It never waits. */
void *covey_inproc_receive(covey_inproc *inproc, uint32_t shard, size_t *size);

#endif
