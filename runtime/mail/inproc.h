/* ZeroMQ inproc sockets that join every shard to every other, and carry frames without copying.
 *
 * Each shard has an XPUB for sending and a SUB for receiving, so descriptors grow with the threads
 * and not with their square. They belong to whichever thread is running the shard. A ROUTER would
 * do too, but making one draws from rand(), which is the host's. */
#ifndef COVEY_RUNTIME_MAIL_INPROC_H
#define COVEY_RUNTIME_MAIL_INPROC_H

#include <covey/runtime.h>

#include "runtime/mail/inproc_socket.h"

/* Starts as zeros, which is closed. */
typedef struct covey_wire {
    covey_switchboard board;
    void *sockets[2 * COVEY_MAX_THREADS]; /* the senders, then the receivers */
} covey_wire;

/* Close it even after a failure. */
covey_status covey_wire_open(covey_wire *wire, uint32_t shards, covey_error *error);
void covey_wire_close(covey_wire *wire);

/* The bytes stay the sender's, who must leave them alone until they have been used. The first is
 * overwritten with the topic, which names the receiver. */
bool covey_wire_send(covey_wire *wire, uint32_t from, uint32_t to, void *frame, size_t size);
/* The next frame for a shard, or NULL. It never waits. */
void *covey_wire_receive(covey_wire *wire, uint32_t shard, size_t *size);

#endif
