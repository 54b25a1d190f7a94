/* A simulated network: latency, jitter, loss and partitions, for the messages between any two kinds
 * of actor.
 *
 * The network acts on a message in the round in which it would have been delivered, and on a
 * message for a group once for each member. The message is lost, or delivered at once, or held
 * until the first round of the same phase some ticks later. Held messages come before all others in
 * that round, sorted by when they were first due and then by sender. Each sender's stay in order.
 *
 * What happens to a message depends only on the seed, its sender and receiver, the tick, phase and
 * round, and how many messages went before it between those two in that round. The hash and
 * snapshots cover the conditions, the partitions and the held messages.
 *
 * The network never affects timers, an actor's messages to itself, messages from or to the host, or
 * the runtime's own messages, such as "started", "stop" and those of supervision. */
#ifndef COVEY_NETWORK_H
#define COVEY_NETWORK_H

#include <covey/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COVEY_MAX_LATENCY 1000000 /* in ticks; it also limits jitter */
#define COVEY_MAX_NETWORKS 4096   /* it also limits the number of partitions */

/* A flag for messages to a service. With it, a held message is lost if its sender stops. */
#define COVEY_NETWORK_LIVING_SENDERS 1u

/* The conditions for messages in one direction. Start from {.struct_size =
 * sizeof(covey_network)}. */
typedef struct covey_network {
    size_t struct_size;
    covey_id from, to; /* each a kind, a service or a pool */
    /* The type of message, or NULL for every type that has no conditions of its own between these
     * two. */
    const covey_layout *type;
    uint32_t latency; /* ticks that every message takes */
    uint32_t jitter;  /* each takes from 0 to this many more ticks, chosen uniformly */
    double loss;      /* the chance that a message is lost, from 0 to 1 */
    uint32_t flags;   /* 0, or COVEY_NETWORK_LIVING_SENDERS */
} covey_network;

/* Sets or replaces the conditions for a `from`, `to` and `type`. Call it between ticks. Messages
 * that are already held keep their times of arrival. */
COVEY_API covey_status covey_runtime_set_network(covey_runtime *runtime,
                                                 const covey_network *network);

/* Looks up the conditions that apply to the `from`, `to` and `type` in `network`, and fills in its
 * other fields. If none have ever been set, it fills in zeros and returns false. A callback may
 * call this too. */
COVEY_API bool covey_runtime_network(const covey_runtime *runtime, covey_network *network);

/* A *partition* cuts some actors off from all the others. Start from {.struct_size =
 * sizeof(covey_partition)}. */
typedef struct covey_partition {
    size_t struct_size;
    covey_id first, last;     /* an inclusive range of one kind's actors, or one service in both */
    const covey_layout *type; /* NULL for every type */
    uint64_t until;           /* the last tick that it holds for; UINT64_MAX for ever */
} covey_partition;

/* Starts a partition. Call it between ticks. From the next tick, every message between one of those
 * actors and anyone else is lost, in either direction. Messages that are already held still arrive.
 * This replaces any partition with the same `first`, `last` and `type`, so an `until` of 0 ends
 * that one. */
COVEY_API covey_status covey_runtime_partition(covey_runtime *runtime,
                                               const covey_partition *partition);

/* Returns how many messages the network is holding. */
COVEY_API uint64_t covey_runtime_in_transit(const covey_runtime *runtime);

#ifdef __cplusplus
}
#endif
#endif
